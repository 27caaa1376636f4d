//! Lists, pipelines and simple commands.

use super::cursor::{in_name, is_name};
use super::{
    Assignment, Chain, List, Node, Operator, Parsed, Parser, Part, Parts, Pipeline, Redirect, RunsAfter, Script, Stage,
    Unreadable, Word,
};

fn closes_list(word: &str) -> bool {
    matches!(word, "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
}

pub(super) fn opens_compound(word: &str) -> bool {
    matches!(word, "{" | "if" | "while" | "until" | "for" | "select" | "case" | "[[")
}

/// Whether bash reads `word` as syntax where a command would begin.
pub(crate) fn is_reserved(word: &str) -> bool {
    closes_list(word) || opens_compound(word) || matches!(word, "!" | "coproc" | "function")
}

impl<'a> Parser<'a> {
    /// Reads the whole text as commands.
    pub fn script(&mut self) -> Script<'a> {
        let mut list = Vec::with_capacity(1);
        let is_whole = self.extend_list(&mut list).is_ok() && self.peek().is_none();
        Script { list, is_whole }
    }

    pub(super) fn list(&mut self) -> Parsed<List<'a>> {
        let mut list = Vec::new();
        self.descend()?;
        self.extend_list(&mut list)?;
        self.ascend();
        Ok(list)
    }

    fn extend_list(&mut self, list: &mut List<'a>) -> Parsed<()> {
        loop {
            self.skip_lines()?;
            if matches!(self.peek(), None | Some(b')' | b';')) || closes_list(self.keyword()) {
                return Ok(());
            }
            let pipelines = self.pipelines()?;
            let background = self.eat("&");
            list.push(Chain { pipelines, background });
            if background {
                continue;
            }
            let ends_arm = self.sees(";;") || self.sees(";&");
            if ends_arm {
                return Ok(());
            }
            let goes_on = self.eat(";") || self.sees("\n");
            if !goes_on {
                return Ok(());
            }
        }
    }

    fn pipelines(&mut self) -> Parsed<Vec<Pipeline<'a>>> {
        let mut pipelines = Vec::with_capacity(2);
        pipelines.push(self.pipeline(RunsAfter::Success)?);
        loop {
            let runs_after = if self.eat("||") {
                RunsAfter::Failure
            } else if self.eat("&&") {
                RunsAfter::Success
            } else {
                return Ok(pipelines);
            };
            self.skip_lines()?;
            pipelines.push(self.pipeline(runs_after)?);
        }
    }

    fn pipeline(&mut self, runs_after: RunsAfter) -> Parsed<Pipeline<'a>> {
        let mut negated = false;
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if !self.eat_time() {
                break;
            }
        }
        let mut stages = Vec::with_capacity(2);
        stages.push(self.stage()?);
        while !self.sees("||") && self.eat("|") {
            if self.eat("&") {
                let word = Word::of(Part::Bare("1"), self.at..self.at);
                let merge = Redirect { descriptor: "2", operator: Operator::CopyOutput, word };
                stages.last_mut().ok_or(Unreadable)?.redirects.push(merge);
            }
            self.skip_lines()?;
            stages.push(self.stage()?);
        }
        Ok(Pipeline { runs_after, negated, stages })
    }

    /// Skips the keyword `time`. With other options it is the program of that name.
    fn eat_time(&mut self) -> bool {
        let start = self.at;
        if !self.eat_keyword("time") {
            return false;
        }
        self.eat_keyword("-p");
        self.eat_keyword("--");
        self.skip_blanks();
        if matches!(self.peek(), None | Some(b'-' | b'\n' | b';')) {
            self.at = start;
        }
        self.at != start
    }

    pub(super) fn stage(&mut self) -> Parsed<Stage<'a>> {
        self.count_node()?;
        self.skip_blanks();
        let start = self.at;
        if !self.sees("(") && !is_reserved(self.keyword()) {
            return self.simple();
        }
        let node = self.compound()?;
        let mut redirects = Vec::new();
        let mut end = self.at;
        self.skip_blanks();
        while let Some((descriptor, symbol)) = self.redirect_start() {
            redirects.push(self.redirect(descriptor, symbol)?);
            end = self.at;
            self.skip_blanks();
        }
        Ok(Stage { node, redirects, span: start..end })
    }

    fn simple(&mut self) -> Parsed<Stage<'a>> {
        let start = self.at;
        let mut end = start;
        let mut assignments = Vec::new();
        let mut words = Vec::with_capacity(4);
        let mut redirects = Vec::new();
        let mut after_ampersand = false;
        loop {
            after_ampersand |= self.sees("&>");
            if let Some((descriptor, symbol)) = self.redirect_start() {
                redirects.push(self.redirect(descriptor, symbol)?);
            } else if !self.sees_word() {
                break;
            } else if words.is_empty()
                && let Some(assignment) = self.assignment()?
            {
                assignments.push(assignment);
            } else {
                self.needs_bash |= after_ampersand;
                words.push(self.word()?);
            }
            end = self.at;
            self.skip_blanks();
        }
        let node = match words.as_slice() {
            _ if end == start => return Err(Unreadable),
            [name] if self.sees("(") && assignments.is_empty() && redirects.is_empty() => {
                let name = name.as_bare().ok_or(Unreadable)?;
                if !self.skip_empty_parentheses() {
                    return Err(Unreadable);
                }
                let function = self.function(name)?;
                end = self.at;
                function
            }
            _ => Node::Simple { assignments, words },
        };
        Ok(Stage { node, redirects, span: start..end })
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment<'a>>> {
        let start = self.at;
        let name = self.take_while(in_name);
        if !matches!(self.peek(), Some(b'=' | b'+' | b'[')) {
            self.at = start;
            return Ok(None);
        }
        let subscript = if is_name(name) && self.eat("[") { Some(self.subscript()?) } else { None };
        let append = self.eat("+");
        if !(is_name(name) && self.eat("=")) {
            self.at = start;
            return if subscript.is_some() { Err(Unreadable) } else { Ok(None) };
        }
        self.count_node()?;
        let parts = if self.sees("(") { Parts::One([self.array()?]) } else { self.word_parts()? };
        Ok(Some(Assignment { name, subscript, append, value: Word::new(parts, start..self.at) }))
    }
}
