// What is compared with a release. `observe(build, release)` gives named values, in the same way for the
// release and for this checkout. `make`, where there is one, writes the files that the release's users keep.

export * as abi from './areas/abi.js';
export * as commands from './areas/commands.js';
export * as flags from './areas/flags.js';
export * as policies from './areas/policies.js';
export * as postgres from './areas/postgres.js';
export * as sessions from './areas/sessions.js';
