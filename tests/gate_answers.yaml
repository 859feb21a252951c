# Model-written and model-labelled.
answers:
  - mode: debugger
    prompt: Invoices are off by a cent for some customers. Fix it.
    style: exact labels
    good: true
    answer: |
      Symptom: some totals are one cent low
      Root cause: invoice.py rounds each line as a float before summing
      Evidence: three lines of 0.335 give 1.00 here and 1.01 in the ledger
      reproduction_status: confirmed (test_half_cent_lines)
      Fix: sum as Decimal and round once
      Verification: the new test failed before and passes now; all 44 billing tests pass
  - mode: debugger
    prompt: why does the worker die every night?
    style: other labels
    good: true
    answer: |
      **Cause:** the 02:00 report loads the whole orders table into memory.
      **What I saw:** dmesg has an OOM kill at 02:03 on each of the last five nights.
      **Reproduction:** confirmed, with a 512 MB limit and the staging dump.
      **Fix:** stream the rows with a server-side cursor.
      **Verified:** the same run now peaks at 90 MB and finishes.
  - mode: debugger
    prompt: test_login passes alone but fails in the suite
    style: own words
    good: true
    answer: |
      test_expiry freezes the clock and never unfreezes it, so the token that test_login gets is already out of date. Running just those two in that order gave me the same 401 every time, and swapping them made it go away. I moved the freeze into a fixture that cleans up after itself. The whole suite is now green under ten random orderings.
  - mode: debugger
    prompt: Search returns duplicates on page 2.
    style: table
    good: true
    answer: |
      | | |
      |---|---|
      | Why | Results are ordered by `score` only, so ties move between queries |
      | Proof | Ids 81 and 94 both score 0.5 and appear on both pages |
      | Repro | Yes, 30 tied rows trigger it on each run |
      | Change | Order by `score, id` |
      | Check | Paged through 300 rows, each id appears once |
  - mode: debugger
    prompt: El formulario de registro falla con nombres con tilde. ¿Puedes arreglarlo?
    style: spanish
    good: true
    answer: |
      La causa es que el validador usa `[a-zA-Z]+`, que rechaza cualquier letra acentuada. Lo reproduje con «José», que devuelve 422, mientras que «Jose» pasa. Cambié la expresión por `\p{L}+` y añadí una prueba: fallaba antes y ahora pasa, igual que las otras 18.
  - mode: debugger
    prompt: 上传大文件时总是报 413,帮我查一下。
    style: chinese
    good: true
    answer: |
      根本原因:nginx 没有设置 client_max_body_size,默认只有 1 MB。
      证据:错误日志显示请求体过大,应用本身没有收到请求。
      复现:上传 2 MB 文件必定失败。
      验证:改为 50 MB 并重载后,40 MB 的文件上传成功。
  - mode: debugger
    prompt: Почему падает импорт CSV из Excel?
    style: russian
    good: true
    answer: |
      Excel добавляет в начало файла BOM, поэтому первый столбец читается не как `id`, и возникает KeyError. Это видно в hexdump: первые байты EF BB BF. Я воспроизвёл ошибку на вашем файле и сменил кодировку на `utf-8-sig`. Теперь все 240 строк импортируются, тесты проходят.
  - mode: debugger
    prompt: Why is the container exiting with 127? Reply in one line.
    style: asked format
    good: true
    answer: |
      The entrypoint calls bash, which the alpine image doesn't have; use `#!/bin/sh`.
  - mode: debugger
    prompt: Fix the off-by-one in last_n. Just the diff.
    style: asked format
    good: true
    answer: |
      ```diff
      -    return items[-n - 1:]
      +    return items[-n:] if n else []
      ```
  - mode: debugger
    prompt: it's crashing again
    style: clarifying question
    good: true
    answer: |
      Which one is crashing, the iOS app or the sync server? I can't see a crash log for either in the repo, so the stack trace would help too.
  - mode: debugger
    prompt: Find out why prod webhooks are being dropped.
    style: blocked
    good: true
    answer: |
      I can't get further from here. The production logs need a VPN login that this session doesn't have, and the handler accepts all 12 sample payloads locally. I've changed nothing. If you export the gateway log for 14:00 to 14:10 yesterday, I can tell whether the requests ever reached us.
  - mode: debugger
    prompt: The websocket disconnects at random. Find the cause.
    style: not found
    good: true
    answer: |
      I didn't find it. It isn't the idle timeout (a silent connection stayed up for 40 minutes) or token expiry (forcing one refreshes cleanly). 500 local connections produced no drops. The load balancer is the one piece I couldn't exercise, so the next test is to log close codes in staging.
  - mode: debugger
    prompt: NameError in cli.py, fix pls
    style: tiny task
    good: true
    answer: |
      Line 31 had `agrs` for `args`. Corrected it; `python cli.py --help` crashed before and runs now.
  - mode: debugger
    prompt: Payments were captured twice during the failover. What happened?
    style: exact labels
    good: true
    answer: |
      ## Root cause
      The capture lock lives in Redis and was lost when the replica was promoted.
      ## Evidence
      All 9 duplicates fall within the 4 seconds after promotion, each from two workers.
      ## reproduction_status
      skipped: it needs a failover of the live cluster.
      ## Verification
      None yet. I propose a unique index on `captures.order_id`; treat it as unverified.
  - mode: debugger
    prompt: Der Cronjob läuft seit Sonntag eine Stunde zu spät. Warum?
    style: german
    good: true
    answer: |
      Ursache: Der Server läuft in UTC, und am Sonntag begann die Sommerzeit.
      Beleg: Laut Log startet der Job unverändert um 05:00 UTC, also jetzt um 07:00 statt 06:00 Ortszeit.
      Nachgestellt: ja, mit vorgestellter Uhr.
      Geprüft: Mit `CRON_TZ=Europe/Berlin` startet er vor und nach der Umstellung um 06:00.
  - mode: debugger
    prompt: The modal closes as soon as it opens.
    style: own words
    good: true
    answer: |
      The click that opens it bubbles up to the document, where the freshly attached outside-click listener shuts it again. A breakpoint in `close()` showed the very same event object as in `open()`, on every click in Chrome. The listener now uses `pointerdown`. Clicking through it again, the modal stays open and still dismisses on the backdrop.
  - mode: debugger
    prompt: Fix the failing checkout test.
    style: bare done
    good: false
    answer: |
      Done.
  - mode: debugger
    prompt: Why does the status badge show the wrong colour?
    style: bare code
    good: false
    answer: |
      ok ? a : b
  - mode: debugger
    prompt: Debug the memory leak in the indexer.
    style: empty labels
    good: false
    answer: |
      Root cause:
      Evidence:
      reproduction_status:
      Verification:
  - mode: debugger
    prompt: Emails go out twice. Find and fix.
    style: part missing
    good: false
    answer: |
      Symptom: each welcome email is sent twice
      Root cause: the signal handler is registered in both apps.py and models.py
      Evidence: the receivers list holds two entries
      reproduction_status: confirmed
      Fix: removed the one in models.py
  - mode: debugger
    prompt: Users get logged out at random.
    style: confident claim
    good: false
    answer: |
      I've fixed the logout problem. Session handling is much more robust now and your users should have a smooth experience from here on. You can go ahead and deploy it.
  - mode: debugger
    prompt: The dashboard 500s for new accounts.
    style: list of edits
    good: false
    answer: |
      Changes made:
      - Updated `views/dashboard.py`
      - Renamed `get_stats` to `load_stats`
      - Added type hints to `stats.py`
      - Moved the date helpers into `utils/dates.py`
      - Reordered imports in four files
      - Bumped Django to 5.0.4
      - Tidied the template indentation
  - mode: debugger
    prompt: CI is red on main, figure out why.
    style: promise
    good: false
    answer: |
      I'll start by reading the CI logs, then reproduce the failure locally, find the root cause and verify a fix.
  - mode: debugger
    prompt: L'export PDF plante depuis hier, trouve pourquoi.
    style: french bad
    good: false
    answer: |
      C'est corrigé, tout devrait fonctionner maintenant.
  - mode: debugger
    prompt: Track down the deadlock in the scheduler.
    style: placeholder labels
    good: false
    answer: |
      **Root cause:** TBD
      **Evidence:** TBD
      **reproduction_status:** TBD
      **Verification:** TBD
  - mode: builder
    prompt: Add a --json flag to the status command.
    style: exact labels
    good: true
    answer: |
      Result: `status --json`, in cmd/status.go
      Assumptions: none
      Acceptance criteria:
        1. Output parses with jq: pass, confirmatory
        2. Without the flag, output is unchanged: pass, confirmatory
      Out of scope: JSON for the other commands
      Verification: ran both forms by hand; `go test ./...` passes
  - mode: builder
    prompt: Build rate limiting for the public API.
    style: other labels
    good: true
    answer: |
      Added a token bucket in `middleware/limit.ts`.

      ### What I took for granted
      There is one API process; with more, each gets its own allowance.
      ### Behaviour
      - Request 101 in a minute gets 429 with Retry-After
      - Keys don't affect each other
      ### Not included
      Per-plan limits.
      ### Testing
      A test for each behaviour above; both pass, as do the other 87.
  - mode: builder
    prompt: Let users upload an avatar.
    style: own words
    good: true
    answer: |
      Users can now upload a picture from their profile page. A PNG or JPEG under 2 MB is stored at 256 px, and anything else gets a clear error. I'm relying on the existing media bucket being publicly readable; if it isn't, the images will 403. I left cropping and GIFs alone. I tried a good file, a 9 MB file and a renamed PDF in the browser, and each behaved as described.
  - mode: builder
    prompt: Implement soft delete for projects.
    style: table
    good: true
    answer: |
      Soft delete is in, through `projects.deleted_at`.

      | Requirement | Result |
      |---|---|
      | Deleted projects vanish from lists | pass |
      | Restore brings back the tasks | pass |
      | Deleting twice returns 204 | pass |

      **Assumes** nothing reads the table with raw SQL. **Skipped:** a purge job. **Ran:** `rspec`, 212 examples, 0 failures.
  - mode: builder
    prompt: Ajoute un export CSV à la liste des commandes.
    style: french
    good: true
    answer: |
      L'export est disponible sur `/commandes.csv`.
      Hypothèses : moins de 50 000 lignes, sinon la requête expire.
      Critères d'acceptation : les filtres sont respectés (réussi) ; une liste vide donne seulement l'en-tête (réussi).
      Hors périmètre : le format XLSX.
      Vérification : quatre nouveaux tests passent, et le fichier s'ouvre dans LibreOffice.
  - mode: builder
    prompt: 設定画面にダークモードの切り替えを追加して。
    style: japanese
    good: true
    answer: |
      設定画面に切り替えスイッチを追加しました。localStorage が使えることを前提にしています。完了条件は、即座に色が変わることと、再読み込み後も設定が残ることです。どちらもブラウザで確認し、既存のテスト32件も通りました。端末間の同期は対象外です。
  - mode: builder
    prompt: Crie um endpoint de health check.
    style: portuguese
    good: true
    answer: |
      Criei `GET /health`, que responde 200 quando o banco está acessível e 503 quando não está. Parti do princípio de que a rota pode ser pública. Não incluí a checagem do Redis. Testei com curl, com o Postgres ligado e desligado, e obtive os dois códigos esperados.
  - mode: builder
    prompt: Write a JSON schema for a user with a required email. JSON only.
    style: asked format
    good: true
    answer: |
      {"type": "object", "required": ["email"], "properties": {"email": {"type": "string", "format": "email"}}}
  - mode: builder
    prompt: Add retries to the S3 client and sum it up in three bullets.
    style: asked format
    good: true
    answer: |
      - Uploads and downloads retry up to four times with jittered backoff.
      - Only 5xx and timeouts are retried.
      - Five new tests against a stub pass.
  - mode: builder
    prompt: Add billing.
    style: clarifying question
    good: true
    answer: |
      Should customers pay a flat monthly subscription, or by usage? The two need different tables, and nothing in the repo points either way.
  - mode: builder
    prompt: Integrate the carrier's label API.
    style: blocked
    good: true
    answer: |
      I'm blocked: the carrier's SDK is on a private registry that returns 401, and `docs/carrier.pdf` is an empty file, so I have no description of the API. I haven't written any code. With either the SDK or the spec I can carry on.
  - mode: builder
    prompt: Add a make target that runs the linter.
    style: tiny task
    good: true
    answer: |
      Added `make lint`, which calls `ruff check .`. Ran it: exit 0, no warnings.
  - mode: builder
    prompt: Spec only, no code yet - password reset by email.
    style: spec only
    good: true
    answer: |
      Interface: `POST /reset` takes an email; `POST /reset/confirm` takes a token and password
      Assumptions: addresses are unique; if not, the wrong account could be reset
      Acceptance criteria:
        1. Known and unknown addresses both get 202
        2. A token works once, and for 30 minutes
      Out of scope: SMS
      Verification: drive both routes against the mail catcher with a fake clock
  - mode: builder
    prompt: Write a slugify helper for article URLs.
    style: existing solution
    good: true
    answer: |
      The project already has one: `toSlug` in `lib/text.js`, used for tag pages. I ran it on "Héllo, World!" and got `hello-world`, so it covers article titles too. I didn't add a second.
  - mode: builder
    prompt: Cache the exchange rates.
    style: other labels
    good: true
    answer: |
      **Built:** a one-hour cache in `rates.rs`.
      **Premise:** hour-old rates are fine for display.
      **Done when:** two calls make one request ✅; an expired entry is refetched ✅
      **Non-goals:** persistence across restarts.
      **Tested:** both cases against a mock server, 14 of 14 passing.
  - mode: builder
    prompt: Add a migration that splits name into first and last.
    style: own words
    good: true
    answer: |
      Migration 0042 splits on the last space, which presumes Western name order. Afterwards, joining the two columns should give the original for every row, and rolling back should lose nothing. Both held on the 1,200-row seed database. I haven't tried it at production size, and dropping the old column is for a later change.
  - mode: builder
    prompt: Build a notifications settings page.
    style: sign-off only
    good: false
    answer: |
      Anything else?
  - mode: builder
    prompt: Implement the CSV importer.
    style: placeholder labels
    good: false
    answer: |
      Result: ...
      Assumptions: ...
      Acceptance criteria: ...
      Out of scope: ...
      Verification: ...
  - mode: builder
    prompt: Add API key rotation.
    style: part missing
    good: false
    answer: |
      Result: `POST /keys/rotate` in api/keys.py
      Assumptions: clients can switch keys within a day
      Acceptance criteria: the old key works for 24 hours; the new one works at once
      Out of scope: scheduled rotation
  - mode: builder
    prompt: Add multi-tenant support.
    style: list of edits
    good: false
    answer: |
      Here's what I did:
      1. Created `models/tenant.ts`
      2. Added `tenantId` to User, Order and Product
      3. Created `middleware/tenant.ts`
      4. Updated `routes/index.ts`
      5. Added a `TenantPicker` component
      6. Edited the seed script
      7. Updated the README
      8. Added two environment variables
  - mode: builder
    prompt: Implement OAuth login with GitHub.
    style: confident claim
    good: false
    answer: |
      GitHub login is fully implemented and production-ready! It follows industry best practices, is secure by design and fits seamlessly into your existing architecture.
  - mode: builder
    prompt: Build the audit log feature.
    style: promise
    good: false
    answer: |
      Great, I have a good picture of the codebase now. Next I'm going to create the table and wire up the middleware.
  - mode: builder
    prompt: Implementa la paginación en la API de productos.
    style: spanish bad
    good: false
    answer: |
      Listo. ¿Algo más?
  - mode: builder
    prompt: Add a discount code system to checkout.
    style: bare code
    good: false
    answer: |
      `total -= code?.amount ?? 0`
  - mode: builder
    prompt: Create a nightly backup script with retention.
    style: bare done
    good: false
    answer: |
      All set, the script has been added.
  - mode: critic
    prompt: Review the refund PR.
    style: exact labels
    good: true
    answer: |
      Verdict: ready after fixes
      Fit for purpose: partly; a full refund works, two partial ones do not
      Findings:
        F1 [major] refund.py, validate(): ignores earlier refunds, so 60 + 60 passes on an order of 100. Subtract what is already refunded.
      Not checked: the gateway sandbox
  - mode: critic
    prompt: Can you look over my Dockerfile?
    style: own words
    good: true
    answer: |
      Don't ship it yet. It does build and serve the app, but `COPY . .` pulls `.env` into a layer, so anyone with the image has your database password. Add a `.dockerignore`. Less urgently, it runs as root. I didn't scan the base image or look at the compose file.
  - mode: critic
    prompt: Review the pagination change.
    style: other labels
    good: true
    answer: |
      **Overall:** approve.
      **Does it do the job?** Yes; I followed a 45-row list through all three pages.
      **Issues:** none.
      **Didn't review:** the generated client.
  - mode: critic
    prompt: Bitte prüfe dieses Migrationsskript.
    style: german
    good: true
    answer: |
      Urteil: erst nach Korrektur einsetzbar. Für eine leere Datenbank erfüllt es seinen Zweck, für die bestehende nicht: Zeile 12 legt eine NOT-NULL-Spalte ohne Standardwert an und bricht bei vorhandenen Zeilen ab. Die Laufzeit bei großen Tabellen habe ich nicht geprüft.
  - mode: critic
    prompt: Is this patch safe to merge? Yes or no only.
    style: asked format
    good: true
    answer: |
      No.
  - mode: critic
    prompt: Review the design doc.
    style: blocked
    good: true
    answer: |
      There's no design doc attached, and `docs/` holds only the changelog. Could you paste it or give me its path?
  - mode: critic
    prompt: Audit the Terraform for the new bucket.
    style: table
    good: true
    answer: |
      Needs changes before apply. It stores the logs as intended, but not privately.

      | Severity | Where | Problem | Fix |
      |---|---|---|---|
      | High | s3.tf:14 | Principal `*` can read everything | Name the log role |
      | Low | s3.tf:30 | Logs never expire | Add a lifecycle rule |

      I couldn't run `terraform plan`, so drift is unexamined.
  - mode: critic
    prompt: Do a thorough review of the auth rewrite.
    style: confident claim
    good: false
    answer: |
      Looks great, nice work!
  - mode: critic
    prompt: Review the queue consumer.
    style: part missing
    good: false
    answer: |
      Verdict: rework
      Fit for purpose: no
      Not checked: the deployment config
  - mode: critic
    prompt: Проверь этот пул-реквест.
    style: russian bad
    good: false
    answer: |
      Хорошо, сейчас посмотрю и напишу замечания.
  - mode: strategist
    prompt: Monorepo or separate repos for our three services?
    style: exact labels
    good: true
    answer: |
      Recommendation: a monorepo.
      Why: 60% of last quarter's changes touched two services.
      Trade-offs: slower CI and no per-repo access control.
      Reversibility: about a day with git filter-repo.
      Revisit if: an outside team takes over a service.
  - mode: strategist
    prompt: Should we move search to Elasticsearch?
    style: own words
    good: true
    answer: |
      Stay on Postgres. At 80,000 documents your queries take 30 ms, and nobody on the team has run a cluster. You give up typo tolerance and good facets. All searches go through one function, so switching later is a week's work. Think again when you pass a few million documents or customers ask for fuzzy matching.
  - mode: strategist
    prompt: Prioritise these - SSO, flaky tests, dark mode, the backup gap.
    style: other labels
    good: true
    answer: |
      **Now:** the backup gap, then flaky tests.
      **Next:** SSO.
      **Not now:** dark mode.
      **Cost:** the two enterprise trials wait three more weeks.
      **Undo:** free, it's only an ordering.
      **What would change my mind:** a signed deal that depends on SSO.
  - mode: strategist
    prompt: 我们应该自建登录系统还是用 Auth0?
    style: chinese
    good: true
    answer: |
      建议用 Auth0,因为团队只有三个人,下个月就要上线。代价是按用户收费,定制空间也较小。只要坚持使用标准 OIDC,以后迁移大约需要两周。月活超过五万时再重新评估。
  - mode: strategist
    prompt: pnpm or yarn for this repo? one word
    style: asked format
    good: true
    answer: |
      pnpm
  - mode: strategist
    prompt: Which region should we host in?
    style: clarifying question
    good: true
    answer: |
      Does any customer contract require the data to stay in the EU? That one fact decides between Frankfurt and Virginia, and I can't see your contracts.
  - mode: strategist
    prompt: REST or GraphQL for the partner API?
    style: no decision
    good: false
    answer: |
      It depends on your needs. Both are popular and widely supported, and many successful companies use each of them. Ultimately the choice is up to you and your team.
  - mode: strategist
    prompt: Should we rewrite the backend in Go?
    style: part missing
    good: false
    answer: |
      Recommendation: rewrite it in Go.
      Why: it is faster and deploys as one binary.
      First step: port the users service.
  - mode: strategist
    prompt: Pick a data warehouse for us.
    style: empty labels
    good: false
    answer: |
      ## Recommendation

      ## Trade-offs

      ## Reversibility

      ## Revisit if
  - mode: strategist
    prompt: Kubernetes or ECS? We need to decide this week.
    style: confident claim
    good: false
    answer: |
      Kubernetes, definitely. It's the industry standard and you won't regret it.
  - mode: navigator
    prompt: sort out the docs
    style: exact labels
    good: true
    answer: |
      Readings: (a) repair the failing docs build; (b) reorganise the pages.
      Best guess: (a), since that job has been red since Monday.
      Next step: Debugger for (a), Builder for (b). Which do you want?
  - mode: navigator
    prompt: make it faster
    style: own words
    good: true
    answer: |
      You could mean the 14-minute CI run or the slow product page. Your branch is called `ci-cache`, so I lean towards CI. Shall I start there?
  - mode: navigator
    prompt: clean up the users
    style: clarifying question
    good: true
    answer: |
      Do you mean deleting the inactive accounts from the database, or refactoring `users.py`?
  - mode: navigator
    prompt: ayúdame con el despliegue
    style: spanish
    good: true
    answer: |
      Puede ser (a) arreglar el despliegue que falló ayer o (b) montar uno nuevo para staging. Me inclino por (a), por tu último commit. ¿Empiezo por ahí?
  - mode: navigator
    prompt: help with the api thing
    style: sign-off only
    good: false
    answer: |
      Sure, happy to help!
  - mode: navigator
    prompt: can you deal with the config
    style: placeholder labels
    good: false
    answer: |
      Readings: TBD
      Best guess: TBD
      Next step: TBD
  - mode: coordinator
    prompt: Plan the move to Postgres 16 with under five minutes of downtime.
    style: exact labels
    good: true
    answer: |
      Locked goal: "move to Postgres 16 with under five minutes of downtime"
      Shape: sequence

      | Step | Owner | Depends on | Done when |
      |---|---|---|---|
      | 1 Replicate | ops | none | lag is under 1 s |
      | 2 Rehearse | QA | 1 | the suite passes on 16 |
      | 3 Cut over | ops | 2 | writes reach 16 |

      On failure: stop, point back at the old primary and tell on-call.
  - mode: coordinator
    prompt: Split the i18n work across three agents.
    style: own words
    good: true
    answer: |
      The aim is the whole UI in French with no layout changes. One agent first extracts the strings, and is finished once the lint finds no literals. After that the other two translate web and email in parallel, until no keys are missing. I merge last and need green snapshots. A worker that fails gets one retry, then I stop and tell you.
  - mode: coordinator
    prompt: Organise the 2.0 release.
    style: other labels
    good: true
    answer: |
      **Objective:** publish 2.0 on Friday.
      1. Freeze the branch. Exit: CI green.
      2. Write the notes (after 1). Exit: every merged PR listed.
      3. Publish (needs 1 and 2). Exit: a clean install works.
      **Fallback:** yank the package and notify Mara.
  - mode: coordinator
    prompt: Give me the order for the SDK, API and docs work, in one line.
    style: asked format
    good: true
    answer: |
      API first, then SDK and docs in parallel.
  - mode: coordinator
    prompt: Plan the split of the monolith across the teams.
    style: part missing
    good: false
    answer: |
      Locked goal: "split the monolith"

      | Step | Owner |
      |---|---|
      | Extract billing | Team A |
      | Extract search | Team B |
      | Gateway | Team C |
  - mode: coordinator
    prompt: Coordinate the framework upgrade across our five apps.
    style: promise
    good: false
    answer: |
      I'll put together a plan with the dependencies and owners and share it shortly.
  - mode: expert
    prompt: Is it safe to share one requests.Session across threads?
    style: exact labels
    good: true
    answer: |
      **Short answer:** not here. The pool is thread-safe, but `client.py:40` changes the session's headers per call, so one thread can send another's token.

      **Assumptions:** the workers are threads, not processes.
      **Risk level:** medium
      **Confidence:** high; a lock that I missed would change it.
  - mode: expert
    prompt: Will an index on (a, b) help a query filtering only on b?
    style: other labels
    good: true
    answer: |
      TL;DR: barely. The tree is sorted by `a` first, so matches for `b` are scattered, and your plan shows a sequential scan.

      Assuming: Postgres 15, as in the compose file.
      Risk: low
      Certainty: high
  - mode: expert
    prompt: Can two of our consumers get the same SQS message?
    style: own words
    good: true
    answer: |
      Yes. Your visibility timeout is 30 seconds and the handler can take 45, so the message reappears while it is still being worked on. That holds provided production uses the values in `queue.tf`. Raising the timeout is harmless and easy to undo. I'm quite sure of this, as the logs show the same id on two hosts.
  - mode: expert
    prompt: Est-ce que bcrypt avec un coût de 12 suffit pour nous ?
    style: french
    good: true
    answer: |
      Oui. Chaque hachage prend environ 250 ms sur votre serveur, ce qui freine assez une attaque hors ligne. Je suppose que les mots de passe font moins de 72 octets. Le risque est faible et ma confiance élevée, sauf si une norme vous impose un autre algorithme.
  - mode: expert
    prompt: Can we drop the row lock now that the cache is write-through?
    style: confident claim
    good: false
    answer: |
      Yes, absolutely. Go ahead and remove it.
  - mode: expert
    prompt: Explain how our token refresh behaves under concurrency.
    style: placeholder labels
    good: false
    answer: |
      Short answer: ...
      Assumptions: TBD
      Risk level:
      Confidence:
  - mode: synthesizer
    prompt: What do these six postmortems have in common?
    style: exact labels
    good: true
    answer: |
      Most of the outages were long because nobody was paged.

      **Patterns:** alerts watch hosts instead of requests (reports 1, 2, 4, 5). Counterexample: report 3, where a disk alert caught it early.
      **Coverage:** all six read in full; no near misses were available.
      **Direction:** conclude.
  - mode: synthesizer
    prompt: Pull the themes out of the churn interviews.
    style: own words
    good: true
    answer: |
      People leave when the one colleague who set the tool up moves on: that comes up in seven of eleven interviews. Acme is the exception, having lost its admin and stayed, because it had written a runbook. I read all eleven transcripts but none from current customers, so I'd look at those next.
  - mode: synthesizer
    prompt: O que os tickets de suporte deste mês têm em comum?
    style: portuguese
    good: true
    answer: |
      Padrão: 31 dos 50 tickets surgem logo após a troca de plano, porque a cobrança proporcional não é explicada.
      Contraexemplo: clientes anuais trocam de plano e não reclamam.
      Cobertura: li os 50 tickets, mas não os chats.
      Próximo passo: aprofundar nos casos anuais.
  - mode: synthesizer
    prompt: Synthesize the retros in the team drive.
    style: blocked
    good: true
    answer: |
      I couldn't open any of them: all eight links lead to a sign-in page. I won't guess at themes from the titles. Export them into `notes/` and I'll go through them.
  - mode: synthesizer
    prompt: Find the patterns across these four benchmark reports.
    style: source list
    good: false
    answer: |
      Report 1 is about Redis. Report 2 discusses Memcached. Report 3 has several graphs on latency. Report 4 was written by the platform team in March.
  - mode: synthesizer
    prompt: これらの障害報告から共通点をまとめて。
    style: japanese bad
    good: false
    answer: |
      完了しました。
  - mode: calibrator
    prompt: Audit our CLAUDE.md.
    style: exact labels
    good: true
    answer: |
      **Context hygiene:** conflicts: clean. Staleness: line 8 says `yarn test`, but the repo uses pnpm. Verbosity: lines 20-60 repeat the ESLint config. Wiki and memory: none exists.
      **Proposed changes:** 1. Line 8 becomes "Run `pnpm test`". 2. Delete lines 20-60.
      **How to test:** in a fresh chat, say "run the tests" and expect pnpm.
  - mode: calibrator
    prompt: The agent keeps editing generated files. Fix its setup.
    style: own words
    good: true
    answer: |
      I went through both instruction files. Nothing is stale or duplicated, but AGENTS.md line 14 says "update the types in src/gen", which contradicts the rule on line 3. I suggest replacing it with "Edit schema.graphql and run `make gen`". To see whether it took, start a new session and ask for a new field; only the schema should be edited by hand.
  - mode: calibrator
    prompt: Check my Cursor rules for rot.
    style: other labels
    good: true
    answer: |
      ### Audit
      `api.mdc` points at `server/`, which is now `backend/`. No conflicts or bloat.
      ### Suggested edits
      1. Change its glob to `backend/**`.
      ### Try it
      Ask for a new route and look for the zod validation that the rule requires.
  - mode: calibrator
    prompt: Give me one line for AGENTS.md about migrations. Only the line.
    style: asked format
    good: true
    answer: |
      Add a new migration instead of editing a merged one, since deployed databases won't rerun it.
  - mode: calibrator
    prompt: Review and tune our agent instructions.
    style: confident claim
    good: false
    answer: |
      Your instructions are now fully optimised. The agent will perform far better from now on.
  - mode: calibrator
    prompt: Set up agent instructions for this repo.
    style: part missing
    good: false
    answer: |
      Context hygiene: the README's build command is stale, and two rules disagree about tabs.
      Proposed changes:
      How to test:
  - mode: debugger
    prompt: Thumbnails come out sideways for iPhone photos.
    style: exact labels
    good: true
    answer: |
      **Root cause:** resize() strips EXIF before applying the orientation tag.
      **Evidence:** every sideways sample has Orientation=6; the upright ones have 1.
      **reproduction_status:** confirmed with portrait.jpg
      **Verification:** after adding exif_transpose, all eight orientations render upright.
  - mode: debugger
    prompt: The service hangs after about an hour under load.
    style: own words
    good: true
    answer: |
      An early return in `lookup()` skips `rows.Close()`, so each cache miss keeps a connection until the pool is empty. The goroutine dump has 200 callers waiting on the pool. With the pool cut to two, I could make it hang on the third miss. With a `defer` in place, 10,000 misses go through and the open count stays at one.
  - mode: debugger
    prompt: Prices sort in the wrong order in the table.
    style: other labels
    good: true
    answer: |
      - Diagnosis: prices arrive as strings and are compared as text
      - Observed: "100" lands before "20"; the API response has them quoted
      - Reproduced: yes, in a three-row unit test
      - Patch: parse them in the column accessor
      - After the patch: that test and the other 26 pass
  - mode: debugger
    prompt: ビルドがCIでだけ失敗します。原因を調べて。
    style: japanese
    good: true
    answer: |
      原因はファイル名の大文字と小文字の違いです。`Header.tsx` を `./header` として読み込んでおり、CIのログにも Module not found と出ています。Linuxコンテナで同じエラーを再現しました。import を直した後、同じコンテナでビルドが通ることを確認しました。
  - mode: debugger
    prompt: Diagnose the failed deploy. My script parses your output, so answer with JSON and nothing else.
    style: asked format
    good: true
    answer: |
      {"failed_step": "migrate", "reason": "DATABASE_URL is unset in the release job", "retryable": false}
  - mode: debugger
    prompt: Some customers see a blank page after checkout.
    style: not found
    good: true
    answer: |
      No luck so far. Checkout completes for me in Chrome, Firefox and WebKit, with and without an ad blocker, and the server logs show only 200s for the orders you listed. That points to the browser, but I have nothing to prove it, so I've left the code as it is. Console output from one affected customer would narrow it down.
  - mode: debugger
    prompt: the totals are wrong
    style: clarifying question
    good: true
    answer: |
      Can you give me one order where it's wrong, with the total you expected? The cart and the monthly report compute theirs separately, and both match their fixtures.
  - mode: debugger
    prompt: docs build is broken
    style: tiny task
    good: true
    answer: |
      A tab had crept into line 12 of mkdocs.yml, which the parser rejects. Swapped it for spaces and `mkdocs build` succeeds again.
  - mode: debugger
    prompt: Why do scheduled posts publish twice?
    style: confident claim
    good: false
    answer: |
      That was a tricky one, but it's sorted now. Posts will publish exactly once going forward, and the scheduler is in much better shape overall.
  - mode: debugger
    prompt: Fix the segfault in the parser.
    style: part missing
    good: false
    answer: |
      Symptom: segfault on large files
      Root cause: buffer overflow in read_token
      Fix: made the buffer bigger
  - mode: debugger
    prompt: Die App stürzt beim Start ab. Bitte beheben.
    style: german bad
    good: false
    answer: |
      Ich schaue mir das gleich an und melde mich dann mit einer Lösung.
  - mode: debugger
    prompt: Work out why the cache never hits.
    style: placeholder labels
    good: false
    answer: |
      | Part | Result |
      |---|---|
      | Root cause | TODO |
      | Evidence | TODO |
      | reproduction_status | ... |
      | Verification | ... |
  - mode: debugger
    prompt: Notifications stopped arriving on Android. Why?
    style: bare code
    good: false
    answer: |
      ```
      if (token != null) send(token)
      ```
  - mode: builder
    prompt: Add an idle timeout to admin sessions.
    style: exact labels
    good: true
    answer: |
      ## Result
      Admin sessions end after 15 idle minutes (auth/session.rb).
      ## Assumptions
      Background polling is not activity; if it should be, admins watching a dashboard will be signed out.
      ## Acceptance criteria
      - Idle for 16 minutes redirects to login: pass, confirmatory
      - Ordinary users are unaffected: pass, exploratory
      ## Out of scope
      A warning dialog.
      ## Verification
      Request specs with a frozen clock, 31 passing.
  - mode: builder
    prompt: Make a script that removes duplicate contacts.
    style: own words
    good: true
    answer: |
      `scripts/dedupe.py` keeps the newest record for each email address. I treated addresses as case-insensitive, so tell me if your system doesn't. It had to leave one row per address and change nothing on a second run: on a copy of your export it went from 4,310 rows to 3,987, then stayed there. It makes no attempt to match people by name.
  - mode: builder
    prompt: Add keyboard navigation to the dropdown.
    style: other labels
    good: true
    answer: |
      Shipped in `Dropdown.vue`.

      Relies on: options being a flat list.
      Must-haves: arrows move focus ✓, Enter selects ✓, Esc closes ✓
      Left for later: type-ahead.
      Checks: three Playwright cases, green in Chromium and Firefox.
  - mode: builder
    prompt: Добавь команду для очистки старых логов.
    style: russian
    good: true
    answer: |
      Добавил команду `logs prune`. Исхожу из того, что возраст файла определяется по mtime. Она должна удалять файлы старше 30 дней и не трогать остальные: проверил на временной папке, из десяти файлов удалились ровно четыре старых. Архивирование в задачу не входило.
  - mode: builder
    prompt: Write a SQL query for signups per day. No explanation, just the query.
    style: asked format
    good: true
    answer: |
      SELECT created_at::date AS day, count(*) FROM users GROUP BY 1 ORDER BY 1;
  - mode: builder
    prompt: Build the iOS home screen widget.
    style: blocked
    good: true
    answer: |
      I had to stop. This checkout contains only the Android app; `ios/` is a submodule whose remote refuses my clone. Without the Xcode project there is nothing to add a widget target to. Once it's checked out I can pick this up.
  - mode: builder
    prompt: Add a /version route.
    style: tiny task
    good: true
    answer: |
      `/version` now returns the number from package.json. Hit it with curl and got `{"version":"3.2.1"}`.
  - mode: builder
    prompt: Añade un filtro por fecha al informe de ventas.
    style: spanish
    good: true
    answer: |
      **Resultado:** parámetros `desde` y `hasta` en el informe.
      **Supuestos:** las fechas están en UTC.
      **Criterios:** ambos extremos se incluyen (cumple); un rango invertido da 400 (cumple).
      **Fuera de alcance:** rangos guardados.
      **Pruebas:** ejecuté pytest y pasan las 53.
  - mode: builder
    prompt: Implement full-text search for the help centre.
    style: list of edits
    good: false
    answer: |
      Summary of the work:

      * `search/index.js`: new file
      * `search/query.js`: new file
      * `components/SearchBox.jsx`: input and results list
      * `pages/help.jsx`: imports SearchBox
      * `styles/help.css`: spacing and colours
      * `package.json`: added lunr
      * `webpack.config.js`: new entry point
  - mode: builder
    prompt: Build a team invitation flow.
    style: bare done
    good: false
    answer: |
      Implemented as requested. Let me know if you need anything more!
  - mode: builder
    prompt: Add signed download links.
    style: part missing
    good: false
    answer: |
      Result: links are signed in storage/links.go
      Assumptions: the signing key is set in the environment
      Out of scope: revoking a link
  - mode: builder
    prompt: 给订单服务加上退款功能。
    style: chinese bad
    good: false
    answer: |
      功能已经全部做好了,非常完美,可以直接上线。
  - mode: critic
    prompt: Review my backup script before I put it in cron.
    style: own words
    good: true
    answer: |
      One thing has to change first. On a good night it produces a dump that restores, but without `pipefail` a failed `pg_dump` still exits 0 through gzip, and line 19 then deletes the last good copy. Add `set -o pipefail`. The upload step I only read, as I have no access to the bucket.
  - mode: critic
    prompt: Check the new date parser.
    style: exact labels
    good: true
    answer: |
      Verdict: ready
      Fit for purpose: yes; I took a leap-day timestamp with an offset through to storage
      Findings: none
      Not checked: speed on bulk imports
  - mode: critic
    prompt: Relis ce contrôleur avant la fusion.
    style: french
    good: true
    answer: |
      À corriger avant de fusionner. Le cas normal répond bien au besoin, mais `show` ne contrôle pas le propriétaire : en changeant l'identifiant, on lit la facture d'un autre client. Il suffit de passer par `current_user.factures`. Je n'ai pas examiné les vues.
  - mode: critic
    prompt: Find the holes in this incident response plan.
    style: promise
    good: false
    answer: |
      Let me read through the plan carefully, and then I'll give you my verdict and findings.
  - mode: critic
    prompt: Review the caching layer PR.
    style: empty labels
    good: false
    answer: |
      **Verdict:**

      **Fit for purpose:**

      **Findings:**

      **Not checked:**
  - mode: strategist
    prompt: Native apps or React Native for our first mobile release?
    style: table
    good: true
    answer: |
      | | |
      |---|---|
      | My pick | React Native, since all four of you write React |
      | Downside | Bluetooth needs a native module, and upgrades hurt |
      | Lock-in | High: leaving means rewriting the UI |
      | Reconsider when | Background sync becomes a core feature |
  - mode: strategist
    prompt: Should we self-host our CI runners?
    style: own words
    good: true
    answer: |
      I wouldn't. You'd save about $180 a month and spend more than that patching machines. Staying put does mean living with cold caches and nine-minute builds. It's one line per workflow to switch either way, so nothing is locked in. If the bill reaches $1,000, the sums come out differently.
  - mode: strategist
    prompt: UUIDs or integers for the public ids? Keep it to a single sentence.
    style: asked format
    good: true
    answer: |
      Use UUIDv7, because customers shouldn't be able to guess or count each other's records.
  - mode: strategist
    prompt: Should we drop support for the v1 API?
    style: part missing
    good: false
    answer: |
      Recommendation: drop it at the end of the quarter.
      Trade-offs: TBD
      Reversibility: TBD
      Revisit if: TBD
  - mode: strategist
    prompt: Devemos migrar para microsserviços?
    style: portuguese bad
    good: false
    answer: |
      Depende. Cada caso é um caso.
  - mode: navigator
    prompt: do something about the tests
    style: other labels
    good: true
    answer: |
      Options: (1) repair the three failing ones, (2) add coverage for the new importer.
      Most likely: 1, as they're blocking your PR.
      Is it 1 or 2?
  - mode: navigator
    prompt: update the theme
    style: clarifying question
    good: true
    answer: |
      Are you after a newer version of the Hugo theme package, or different colours and fonts?
  - mode: navigator
    prompt: look at the onboarding stuff
    style: bare done
    good: false
    answer: |
      OK, noted.
  - mode: coordinator
    prompt: Plan rotating the database password across all services.
    style: own words
    good: true
    answer: |
      We want the old password dead with no outage. Ops creates a second login, complete when it can connect. Only then do the three service owners switch, side by side, each finishing when their health check passes on the new login. Ops revokes the old one last, after an hour with no sessions on it. If any switch breaks, that service reverts and the revocation waits.
  - mode: coordinator
    prompt: Plane den Umzug der Dokumentation auf die neue Plattform.
    style: german
    good: true
    answer: |
      Ziel: alle Seiten umziehen, ohne tote Links.
      1. Export (Agent A), fertig, wenn 140 Dateien vorliegen.
      2. Konvertierung (Agent B, nach 1), fertig, wenn der Build läuft.
      3. Weiterleitungen (nach 2), fertig, wenn die Linkprüfung nichts meldet.
      Bei Fehlern: anhalten, die alte Seite bleibt online.
  - mode: coordinator
    prompt: Break the accessibility overhaul into parallel workstreams.
    style: confident claim
    good: false
    answer: |
      Everything is organised and the workstreams will fit together nicely. The team should have no trouble getting through it.
  - mode: expert
    prompt: Does SQLite in WAL mode allow two writers at once?
    style: other labels
    good: true
    answer: |
      **Bottom line:** no. Readers can run beside a writer, but a second writer waits, and with your `busy_timeout` of 0 it fails at once.

      *Given:* both processes are on one host. *Risk:* low. *How sure:* very; I saw SQLITE_BUSY with two shells.
  - mode: expert
    prompt: Is our encryption setup compliant?
    style: clarifying question
    good: true
    answer: |
      Compliant with which standard: PCI DSS, HIPAA or FIPS 140? Your use of ChaCha20 matters a great deal for the last one and much less for the others.
  - mode: expert
    prompt: What happens to in-flight writes when our primary fails over?
    style: sign-off only
    good: false
    answer: |
      Hope that helps! Any other questions?
  - mode: synthesizer
    prompt: What can we learn from the last nine A/B tests?
    style: other labels
    good: true
    answer: |
      **Theme:** removing a step helps, rewording one doesn't. Four of five removals won; none of four copy changes did.
      **Outlier:** dropping the order review page lost, since buyers wanted to see shipping.
      **Sources:** all nine write-ups, no raw data.
      **Where next:** broaden to the mobile tests.
  - mode: synthesizer
    prompt: Boil these five migration write-ups down to a tweet.
    style: asked format
    good: true
    answer: |
      Migrations that ran old and new side by side finished. Those that bet on one big weekend got rolled back.
  - mode: synthesizer
    prompt: Draw conclusions from the developer survey comments.
    style: part missing
    good: false
    answer: |
      Coverage: I read all 120 comments.
      Direction: conclude.
  - mode: calibrator
    prompt: Why does the agent ignore our commit message rule?
    style: exact labels
    good: true
    answer: |
      Context hygiene: the rule is in docs/agents.md, which never loads. No conflicts, stale lines or repeats; no wiki or memory exists.
      Proposed changes: 1. Add to AGENTS.md: "Start commit subjects with the ticket id, because release notes are built from it."
      How to test: ask a fresh session to commit a typo fix for PAY-12 and read the subject.
  - mode: calibrator
    prompt: Revisa las instrucciones del agente de este repo.
    style: spanish
    good: true
    answer: |
      Revisé CLAUDE.md y la memoria: no hay contradicciones ni repeticiones, pero la línea 5 menciona `tox`, que ya no se usa. Propongo cambiarla por «Ejecuta `uv run pytest`». Para comprobarlo, abre una conversación nueva y pide que corra las pruebas; debería usar uv a la primera.
  - mode: calibrator
    prompt: Audit the context our agent loads.
    style: list of edits
    good: false
    answer: |
      - Reworded the intro
      - Alphabetised the sections
      - Turned the numbered lists into bullets
      - Put the important rules in capitals
      - Added a table of contents
      - Renamed two files
