//! The Crow corpus and those built like it: `<Key: value>` lines up to `<End Header>`.

/// The text after the header, if there is one. The header names the writer's country and language.
pub fn body(text: &str) -> Option<&str> {
    let mut rest = Some(text.trim_start()).filter(|text| text.starts_with('<'))?;
    while !rest.is_empty() {
        let (line, after) = rest.split_once(['\r', '\n']).unwrap_or((rest, ""));
        rest = after.trim_start();
        if line.trim_end().eq_ignore_ascii_case("<End Header>") {
            return Some(rest);
        }
    }
    None
}
