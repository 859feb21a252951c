CREATE TABLE observations (
    time        INTEGER NOT NULL,
    task_id     TEXT UNIQUE,
    description TEXT NOT NULL,
    language    TEXT,
    model       TEXT NOT NULL,
    mode        TEXT NOT NULL,
    outcome     TEXT NOT NULL,
    duration_ms INTEGER,
    tokens      INTEGER
);
CREATE TABLE decompositions (time INTEGER NOT NULL, description TEXT NOT NULL, tasks TEXT NOT NULL);
CREATE TABLE fixes (time INTEGER NOT NULL, rule TEXT NOT NULL, fix TEXT NOT NULL, agent TEXT, worked INTEGER NOT NULL);
CREATE INDEX fixes_by_rule ON fixes (rule);
CREATE TABLE nodes (id TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE edges (source TEXT NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL, PRIMARY KEY (source, kind, target));
