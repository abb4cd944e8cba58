//! Decimal numbers, without the tables of the standard library's exact conversions, which would
//! add some 40 KB to each rule.

pub fn parse_number(text: &str) -> Option<f64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let (mut value, mut exponent, mut in_fraction) = (0.0, 0_i32, false);
    for (at, byte) in digits.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => {
                value = value * 10.0 + f64::from(byte - b'0');
                exponent -= i32::from(in_fraction);
            }
            b'.' if !in_fraction => in_fraction = true,
            b'e' | b'E' => {
                exponent = exponent.saturating_add(digits[at + 1..].parse().ok()?);
                break;
            }
            _ => return None,
        }
    }
    let scale = 10_f64.powi(exponent.saturating_abs().min(400));
    Some(sign * if exponent < 0 { value / scale } else { value * scale })
}

/// Fractions that differ only by rounding have one hash.
pub fn hash(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value == value.trunc() { bits } else { bits.wrapping_add(0x80) & !0xff }
}

/// To nine significant digits, unless it is whole.
pub fn format(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    let (mut scaled, mut places) = (value.abs(), 0_usize);
    while scaled < 1e8 && (scaled - scaled.round()).abs() > scaled * 1e-10 && places < 40 {
        (scaled, places) = (scaled * 10.0, places + 1);
    }
    let digits = (scaled.round() as u64).to_string();
    let padded = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = padded.split_at(padded.len() - places);
    [sign, whole, if places > 0 { "." } else { "" }, fraction].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_back() {
        for text in ["0", "12", "-3", "0.5", "1104.94", "0.000001"] {
            assert_eq!(format(parse_number(text).unwrap()), text);
        }
        assert_eq!(parse_number("1e-3"), Some(0.001));
        assert_eq!(parse_number("length"), None);
    }

    #[test]
    fn rounding_does_not_alter_a_hash() {
        assert_eq!(hash(0.1 + 0.2), hash(0.3));
        assert_ne!(hash(1e-9), hash(1e-12));
    }
}
