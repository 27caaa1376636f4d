//! Lists, pipelines and commands.

use super::cursor::{in_name, is_name};
use super::{
    Assignment, Chain, List, Node, Operator, Parsed, Parser, Part, Parts, Pipeline, Redirect, RunsAfter, Script, Stage,
    Unreadable, Word,
};

fn closes_list(word: &str) -> bool {
    matches!(word, "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
}

fn opens_compound(word: &str) -> bool {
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

    fn list_until(&mut self, keyword: &str) -> Parsed<List<'a>> {
        let list = self.list()?;
        self.expect_keyword(keyword)?;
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

    fn stage(&mut self) -> Parsed<Stage<'a>> {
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

    #[inline(never)]
    fn compound(&mut self) -> Parsed<Node<'a>> {
        if let Some(parts) = self.double_parentheses()? {
            self.needs_bash = true;
            return Ok(Node::Arithmetic(parts));
        }
        if self.eat("(") {
            let list = self.list()?;
            self.expect(")")?;
            return Ok(Node::Subshell(list));
        }
        let keyword = self.keyword();
        self.at += keyword.len();
        match keyword {
            "{" => self.list_until("}").map(Node::Group),
            "if" => self.conditional(),
            "while" | "until" => self.while_loop(keyword),
            "for" | "select" => self.for_loop(keyword),
            "case" => self.case(),
            "[[" => self.test(),
            "function" => {
                self.skip_blanks();
                let name = self.word()?.as_bare().ok_or(Unreadable)?;
                self.skip_empty_parentheses();
                self.function(name)
            }
            "coproc" => self.coprocess(),
            _ => Err(Unreadable),
        }
    }

    fn conditional(&mut self) -> Parsed<Node<'a>> {
        let mut arms = Vec::new();
        while arms.is_empty() || self.eat_keyword("elif") {
            self.count_node()?;
            arms.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else") { self.list()? } else { Vec::new() };
        self.expect_keyword("fi")?;
        Ok(Node::If { arms, otherwise })
    }

    fn while_loop(&mut self, keyword: &str) -> Parsed<Node<'a>> {
        let condition = self.list_until("do")?;
        let body = self.list_until("done")?;
        Ok(Node::While { until: keyword == "until", condition, body })
    }

    fn for_loop(&mut self, keyword: &str) -> Parsed<Node<'a>> {
        self.skip_blanks();
        if let Some(header) = self.double_parentheses()? {
            return Ok(Node::ArithmeticFor { header, body: self.loop_body()? });
        }
        let name = self.word()?.as_bare().filter(|name| is_name(name)).ok_or(Unreadable)?;
        self.skip_lines()?;
        if !self.eat_keyword("in") {
            return Ok(Node::For { name, words: None, body: self.loop_body()? });
        }
        let mut words = Vec::new();
        self.skip_blanks();
        while self.sees_word() {
            words.push(self.word()?);
            self.skip_blanks();
        }
        if keyword == "select" {
            // The reply decides, and it may match no word.
            words.push(Word::of(Part::Variable("REPLY"), self.at..self.at));
        }
        Ok(Node::For { name, words: Some(words), body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<List<'a>> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Parsed<Node<'a>> {
        self.skip_blanks();
        let mut words = vec![self.word()?];
        let mut arms = Vec::new();
        self.skip_lines()?;
        self.expect_keyword("in")?;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Node::Case { words, arms });
            }
            self.eat("(");
            loop {
                self.skip_blanks();
                words.push(self.word()?);
                self.skip_blanks();
                if !self.eat("|") {
                    break;
                }
            }
            self.expect(")")?;
            arms.push(self.list()?);
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&") || self.keyword() == "esac") {
                return Err(Unreadable);
            }
        }
    }

    fn test(&mut self) -> Parsed<Node<'a>> {
        self.needs_bash = true;
        let mut words: Vec<Word<'a>> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(Node::Test(words));
            }
            if words.last().and_then(Word::as_bare) == Some("=~") {
                words.push(self.regex()?);
            } else if self.sees_word() {
                words.push(self.word()?);
            } else if !["&&", "||", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) {
                return Err(Unreadable);
            }
        }
    }

    /// Returns whether the `()` after a function's name was there.
    fn skip_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        let start = self.at;
        if self.eat("(") {
            self.skip_blanks();
            if self.eat(")") {
                return true;
            }
        }
        self.at = start;
        false
    }

    /// Reads a function's body.
    fn function(&mut self, name: &'a str) -> Parsed<Node<'a>> {
        self.skip_lines()?;
        if !self.sees_compound() {
            return Err(Unreadable);
        }
        Ok(Node::Function { name, body: Box::new(self.stage()?) })
    }

    fn coprocess(&mut self) -> Parsed<Node<'a>> {
        self.skip_blanks();
        let start = self.at;
        if !self.sees_compound() {
            self.take_while(in_name);
            self.skip_blanks();
            if !self.sees_compound() {
                self.at = start;
            }
        }
        self.descend()?;
        let body = Box::new(self.stage()?);
        self.ascend();
        Ok(Node::Coprocess(body))
    }

    fn sees_compound(&self) -> bool {
        self.sees("(") || opens_compound(self.keyword())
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

    /// Reads the descriptor and the symbol that begin a redirect, if one comes next.
    #[inline]
    fn redirect_start(&mut self) -> Option<(&'a str, &'static str)> {
        if matches!(self.peek()?, b'<' | b'>' | b'&' | b'{' | b'0'..=b'9') {
            self.descriptor_and_symbol()
        } else {
            None
        }
    }

    #[inline(never)]
    fn descriptor_and_symbol(&mut self) -> Option<(&'a str, &'static str)> {
        let start = self.at;
        if !self.eat("{") {
            self.take_while(|byte| byte.is_ascii_digit());
        } else if !(is_name(self.take_while(in_name)) && self.eat("}")) {
            self.at = start;
        }
        let descriptor = self.since(start);
        // A symbol comes before those that it begins with.
        let symbols: &[&str] = match self.peek() {
            _ if self.sees_word() => &[],
            Some(b'<') => &["<<<", "<<-", "<<", "<>", "<&", "<"],
            Some(b'>') => &[">>", ">|", ">&", ">"],
            Some(b'&') if descriptor.is_empty() => &["&>>", "&>"],
            _ => &[],
        };
        for symbol in symbols {
            if self.eat(symbol) {
                return Some((descriptor, symbol));
            }
        }
        self.at = start;
        None
    }

    /// Reads the rest of a redirect.
    fn redirect(&mut self, descriptor: &'a str, symbol: &str) -> Parsed<Redirect<'a>> {
        self.skip_blanks();
        // Bash ends the token at this dash, so what follows is the command's next word.
        let word = if symbol.ends_with('&') && self.eat("-") {
            self.count_node()?;
            Word::of(Part::Bare("-"), self.at - 1..self.at)
        } else {
            self.word()?
        };
        let operator = match symbol {
            "<<<" => Operator::HereString,
            "<<" | "<<-" => self.heredoc(&word, symbol)?,
            "<>" => Operator::ReadWrite,
            "<&" => Operator::CopyInput,
            "<" => Operator::Read,
            ">&" => Operator::CopyOutput,
            _ => Operator::Write,
        };
        Ok(Redirect { descriptor, operator, word })
    }
}
