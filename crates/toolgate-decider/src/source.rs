//! Places in the texts of a policy, and what can be wrong at one.

/// A stretch of one of a policy's files, packed so that it passes through serde as one number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub u64);

impl Span {
    /// Bits for an offset, which hold the size of the largest file with room to spare.
    const BITS: u32 = 24;

    pub fn new(file: usize, start: usize, length: usize) -> Self {
        Self((file as u64) << (2 * Self::BITS) | (start as u64) << Self::BITS | length as u64)
    }

    pub fn file(self) -> usize {
        self.part(2)
    }

    pub fn start(self) -> usize {
        self.part(1)
    }

    pub fn end(self) -> usize {
        self.start() + self.part(0)
    }

    fn part(self, index: u32) -> usize {
        (self.0 >> (index * Self::BITS) & ((1 << Self::BITS) - 1)) as usize
    }
}

/// Something wrong, or doubtful, at a place.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Unset while a serde error travels up to the value that it is about.
    pub span: Option<Span>,
    pub message: String,
    pub hint: Option<String>,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), message: message.into(), hint: None }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// A value, and where it is written.
#[derive(Clone, Debug)]
pub struct At<T> {
    pub value: T,
    pub span: Span,
}

/// A piece of text, and where it is written.
pub type Text = At<String>;

/// Parses each text, keeping the faults aside so that one load reports them all.
pub fn parse_each<T>(texts: &[Text], parse: &dyn Fn(&Text) -> Result<T, Fault>, faults: &mut Vec<Fault>) -> Vec<T> {
    let mut parsed = Vec::with_capacity(texts.len());
    for text in texts {
        parsed.extend(or_note(parse(text), faults));
    }
    parsed
}

/// The value, or nothing once its fault has been kept aside.
pub fn or_note<T>(outcome: Result<T, Fault>, faults: &mut Vec<Fault>) -> Option<T> {
    match outcome {
        Ok(value) => Some(value),
        Err(fault) => {
            faults.push(fault);
            None
        }
    }
}
