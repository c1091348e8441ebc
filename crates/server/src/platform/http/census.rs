//! Counts a JSON body's values before any is built, since each takes up to fifty times its length in memory.

use analysis::essay::{Invalid, Limits};

use crate::platform::Result;

const MOST_VALUES: usize = 100_000;
const LONGEST_NAME: usize = 64;

/// Names the field in which the count ran over. Whether the body is well-formed is left to the parser.
pub fn check_values(body: &[u8], limits: &Limits) -> Result<(), Invalid> {
    // Whoever raises the limit on metadata must be able to use it.
    let most = MOST_VALUES.max(limits.metadata_bytes);
    if body.len() <= most {
        return Ok(());
    }
    let mut values = 0;
    let mut depth = 0_isize;
    let mut last_string: &[u8] = b"";
    let mut field: &[u8] = b"body";
    let mut rest = body;
    while let Some((byte, after)) = rest.split_first() {
        rest = after;
        match byte {
            b'"' => (last_string, rest) = split_string(rest),
            b':' if depth == 1 && last_string.len() <= LONGEST_NAME => field = last_string,
            b',' => values += 1,
            b'[' | b'{' => {
                values += 1;
                depth += 1;
            }
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        if values > most {
            let cause = format!("takes the request past the limit of {most} JSON values");
            return Err(Invalid::new(String::from_utf8_lossy(field), cause));
        }
    }
    Ok(())
}

/// What comes before the closing quote, and what follows it.
fn split_string(bytes: &[u8]) -> (&[u8], &[u8]) {
    let mut at = 0;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => return (&bytes[..at], &bytes[at + 1..]),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    (bytes, &[])
}
