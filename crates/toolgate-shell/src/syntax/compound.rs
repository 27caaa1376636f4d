//! Compound commands: groups, conditions, loops and functions.

use super::cursor::{in_name, is_name};
use super::grammar::opens_compound;
use super::{List, Node, Parsed, Parser, Part, Unreadable, Word};

impl<'a> Parser<'a> {
    #[inline(never)]
    pub(super) fn compound(&mut self) -> Parsed<Node<'a>> {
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

    fn list_until(&mut self, keyword: &str) -> Parsed<List<'a>> {
        let list = self.list()?;
        self.expect_keyword(keyword)?;
        Ok(list)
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
    pub(super) fn skip_empty_parentheses(&mut self) -> bool {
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
    pub(super) fn function(&mut self, name: &'a str) -> Parsed<Node<'a>> {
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
}
