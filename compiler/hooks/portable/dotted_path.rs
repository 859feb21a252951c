//! Looks up the dotted paths, such as `files.path`, by which a dialect points into a payload.

use serde_json::Value as Json;

/// The values at a dotted path. A list on the way, or at the end, stands for each of its items.
pub fn values_at<'a>(json: &'a Json, path: &str) -> Vec<&'a Json> {
    let mut values = vec![json];
    for key in path.split('.') {
        let found = values.into_iter().filter_map(|value| value.get(key));
        values = found
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
            .filter(|value| !value.is_null())
            .collect();
    }
    values
}
