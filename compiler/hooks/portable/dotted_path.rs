//! Looks up the dotted paths, such as `files.path`, by which a dialect points into a payload.

use serde_json::Value as Json;

/// The values at a dotted path. A list on the way, or at the end, stands for each of its items.
pub fn values_at<'a>(json: &'a Json, path: &str) -> Vec<&'a Json> {
    let mut values = vec![json];
    for key in path.split('.') {
        let mut children = Vec::new();
        for parent in values {
            match parent.get(key) {
                None | Some(Json::Null) => {}
                Some(Json::Array(items)) => {
                    children.extend(items.iter().filter(|item| !item.is_null()));
                }
                Some(child) => children.push(child),
            }
        }
        values = children;
    }
    values
}
