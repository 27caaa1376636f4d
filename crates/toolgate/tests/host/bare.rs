//! A host written from docs/abi.md alone. It counts the instructions that it runs.

use std::sync::LazyLock;

use serde_json::Value;
use toolgate::runtime::MODULE;
use wasmtime::{Config, Engine, Instance, Module, Store, WasmParams, WasmResults};

/// Some minutes of work. Past it a call traps, where it might otherwise never end.
const FUEL: u64 = 100_000_000_000;

static METERED: LazyLock<Module> =
    LazyLock::new(|| Module::new(&Engine::new(Config::new().consume_fuel(true)).unwrap(), MODULE).unwrap());

pub struct Bare(Store<()>, Instance);

impl Bare {
    pub fn new() -> Self {
        let mut store = Store::new(METERED.engine(), ());
        store.set_fuel(FUEL).unwrap();
        let instance = Instance::new(&mut store, &METERED, &[]).unwrap();
        Self(store, instance)
    }

    pub fn export<P: WasmParams, R: WasmResults>(&mut self, name: &str, with: P) -> R {
        self.1.get_typed_func(&mut self.0, name).unwrap().call(&mut self.0, with).unwrap()
    }

    pub fn bytes(&mut self, target: u32, input: &[u8]) -> Value {
        let (memory, len) = (self.1.get_memory(&mut self.0, "memory").unwrap(), input.len() as u32);
        let buffer: u32 = self.export("toolgate_alloc", len);
        memory.write(&mut self.0, buffer as usize, input).unwrap();
        let answer: u64 = self.export("toolgate_call", (target, buffer, len));
        self.export::<_, ()>("toolgate_free", (buffer, len));
        let answer = &memory.data(&self.0)[(answer >> 32) as usize..][..answer as u32 as usize];
        serde_json::from_slice(answer).unwrap()
    }

    #[track_caller]
    pub fn ok(&mut self, target: u32, input: Value) -> Value {
        let answer = self.bytes(target, input.to_string().as_bytes());
        assert!(answer["error"].is_null(), "{:.200}: {:.400}", input.to_string(), answer.to_string());
        answer
    }

    pub fn instructions(&self) -> u64 {
        FUEL - self.0.get_fuel().unwrap()
    }

    /// The size of the module's memory, which never shrinks.
    pub fn memory(&mut self) -> usize {
        self.1.get_memory(&mut self.0, "memory").unwrap().data_size(&self.0)
    }
}
