//! The times in agents' logs.

/// Reads a time such as `2026-02-12T16:02:48.183Z`. A date library would add more than this whole reader.
pub fn millis(stamp: &str) -> Option<u64> {
    let number = |from: usize, digits: usize| stamp.get(from..from + digits)?.parse::<u64>().ok();
    let (year, month, day) = (number(0, 4)?, number(5, 2)?, number(8, 2)?);
    // With years that begin in March, the leap day is the last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year.checked_sub(1)?, month + 9) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    let hours = days.checked_sub(719_469)? * 24 + number(11, 2)?;
    let seconds = (hours * 60 + number(14, 2)?) * 60 + number(17, 2)?;
    Some(seconds * 1000 + number(20, 3).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::millis;

    #[test]
    fn times_agree_with_the_calendar() {
        assert_eq!(millis("1970-01-01T00:00:00Z"), Some(0));
        assert_eq!(millis("2024-02-29T23:59:59.999Z"), Some(1_709_251_199_999));
        assert_eq!(millis("2024-03-01T00:00:00.000Z"), Some(1_709_251_200_000));
        assert_eq!(millis("yesterday"), None);
    }
}
