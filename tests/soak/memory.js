/** Gives a function that tells the size of the module's memory. Call this before the module is first used. */
export function watchMemory() {
  const { Instance } = WebAssembly;
  let memory;
  WebAssembly.Instance = class extends Instance {
    constructor(...args) {
      super(...args);
      memory = this.exports.memory;
    }
  };
  return () => memory.buffer.byteLength;
}
