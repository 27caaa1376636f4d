//! The host's side of docs/abi.md: bytes in, bytes out.

use toolgate_protocol::{ABI_VERSION, Handle};
use wasmtime::{InstancePre, Memory, Result, Store, StoreLimits, StoreLimitsBuilder, TypedFunc, ensure, format_err};

/// Inputs up to this size share one buffer, so that an event costs a single call into the module.
const BUFFER_BYTES: u32 = 32 << 10;

pub struct Abi {
    store: Store<StoreLimits>,
    memory: Memory,
    alloc: TypedFunc<u32, u32>,
    free: TypedFunc<(u32, u32), ()>,
    call: TypedFunc<(Handle, u32, u32), u64>,
    buffer: u32,
}

impl Abi {
    pub fn new(module: &InstancePre<StoreLimits>, memory_limit: u32) -> Result<Self> {
        let limits = StoreLimitsBuilder::new().memory_size(memory_limit as usize).build();
        let mut store = Store::new(module.module().engine(), limits);
        store.limiter(|limits| limits);
        let instance = module.instantiate(&mut store)?;

        let version = instance.get_typed_func::<(), u32>(&mut store, "toolgate_version")?;
        let version = version.call(&mut store, ())?;
        ensure!(version == ABI_VERSION, "its ABI is version {version}, not {ABI_VERSION}");

        let alloc = instance.get_typed_func(&mut store, "toolgate_alloc")?;
        let buffer = alloc.call(&mut store, BUFFER_BYTES)?;
        ensure!(buffer != 0, "a memory limit of {memory_limit} bytes is too low");
        let memory = instance.get_memory(&mut store, "memory");
        Ok(Self {
            memory: memory.ok_or_else(|| format_err!("it exports no memory"))?,
            free: instance.get_typed_func(&mut store, "toolgate_free")?,
            call: instance.get_typed_func(&mut store, "toolgate_call")?,
            alloc,
            buffer,
            store,
        })
    }

    /// Returns the answer, or `None` if the module has no room for the input. An error is a trap.
    pub fn call(&mut self, target: Handle, input: &[u8]) -> Result<Option<&str>> {
        let Ok(len) = u32::try_from(input.len()) else { return Ok(None) };
        let buffer = match len {
            ..=BUFFER_BYTES => self.buffer,
            _ => self.alloc.call(&mut self.store, len)?,
        };
        if buffer == 0 {
            return Ok(None);
        }
        self.memory.write(&mut self.store, buffer as usize, input)?;
        let answer = self.call.call(&mut self.store, (target, buffer, len))?;
        if buffer != self.buffer {
            self.free.call(&mut self.store, (buffer, len))?;
        }
        let (start, len) = ((answer >> 32) as usize, answer as u32 as usize);
        let answer = self.memory.data(&self.store).get(start..).and_then(|rest| rest.get(..len));
        Ok(Some(str::from_utf8(answer.ok_or_else(|| format_err!("an answer out of bounds"))?)?))
    }
}
