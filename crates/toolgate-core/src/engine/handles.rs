//! What a host has opened, by its handle.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;
use toolgate_decider::{Policy, Session};
use toolgate_protocol::{Error, ErrorCode, Handle};

use crate::registry::Registry;
use crate::trace::Reader;

pub enum Opened {
    Policy(Rc<Policy>),
    /// A driver that waits shares it.
    Session(Rc<RefCell<Session>>),
    Registry(Box<Registry>),
    Reader(Box<Reader>),
}

#[derive(Default)]
pub struct Handles {
    opened: HashMap<Handle, Opened>,
    last: Handle,
}

impl Handles {
    pub fn add(&mut self, opened: Opened) -> Result<Handle, Error> {
        let exhausted = || Error::new(ErrorCode::OutOfMemory, "This instance of the module has used up its handles.");
        self.last = self.last.checked_add(1).ok_or_else(exhausted)?;
        self.opened.insert(self.last, opened);
        Ok(self.last)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<Opened, Error> {
        self.opened.remove(&handle).ok_or_else(|| unknown("handle"))
    }

    pub fn policy(&self, handle: Handle) -> Result<&Rc<Policy>, Error> {
        match self.opened.get(&handle) {
            Some(Opened::Policy(policy)) => Ok(policy),
            _ => Err(unknown("policy")),
        }
    }

    pub fn session(&self, handle: Handle) -> Result<&Rc<RefCell<Session>>, Error> {
        match self.opened.get(&handle) {
            Some(Opened::Session(session)) => Ok(session),
            _ => Err(unknown("session")),
        }
    }

    pub fn registry(&mut self, handle: Handle) -> Result<&mut Registry, Error> {
        match self.opened.get_mut(&handle) {
            Some(Opened::Registry(registry)) => Ok(registry),
            _ => Err(unknown("registry")),
        }
    }

    pub fn reader(&mut self, handle: Handle) -> Result<&mut Reader, Error> {
        match self.opened.get_mut(&handle) {
            Some(Opened::Reader(reader)) => Ok(reader),
            _ => Err(unknown("reader")),
        }
    }

    pub fn take_reader(&mut self, handle: Handle) -> Result<Box<Reader>, Error> {
        self.reader(handle)?;
        match self.remove(handle)? {
            Opened::Reader(reader) => Ok(reader),
            _ => Err(unknown("reader")),
        }
    }
}

pub fn unknown(kind: &str) -> Error {
    Error::new(ErrorCode::UnknownHandle, format!("The {kind} is closed, or was never opened."))
}
