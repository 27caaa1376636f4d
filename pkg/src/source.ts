// From what a user has (text, bytes, objects, files) to the texts that the core loads.

import { fault, messageOf, ToolgateError } from './errors.js';
import { MAX_ENCODED_POLICY_BYTES, type PolicySource } from './generated/protocol.js';
import { encode } from './json.js';
import { request } from './module.js';
import type { PolicyKeys, UnknownKeys } from './policy-document.js';
import { attempt, requireSystem, type System } from './system.js';

/** One profile: YAML or JSON text, a built-in's name, the bytes of a file, or a plain object. */
export type PolicyInput = string | Uint8Array | Record<string, unknown>;

/** One of several profiles. Of an `untrusted` one, only what tightens counts. */
export type Layer = PolicyInput | { policy: PolicyInput; name?: string; untrusted?: boolean };

/** A `PolicyInput` in which the top-level keys of an object literal are checked. */
export type TypedPolicyInput = string | Uint8Array | PolicyKeys | UnknownKeys;

/** A `Layer` in which the top-level keys of an object literal are checked. */
export type TypedLayer =
  TypedPolicyInput | { policy: TypedPolicyInput; name?: string; untrusted?: boolean };

/** The path of a policy file, or a built-in's name. */
export type FileLayer = string | { file: string; untrusted?: boolean };

export interface LoadOptions {
  /** The files that `extends` may name. */
  files?: Record<string, PolicyInput>;
}

export function sourceOf(input: PolicyInput | Layer[], options: LoadOptions = {}): PolicySource {
  const files = new Map(Object.entries(options.files ?? {}));
  const given = Array.isArray(input) ? input.map(described) : [{ policy: input }];
  const layers = given.map(({ policy, name, untrusted }: DescribedLayer, index) => {
    name ??= given.length > 1 ? `layer ${index + 1}` : 'policy';
    if (files.has(name)) throw fault('bad_argument', `Two profiles are named \`${name}\`.`);
    files.set(name, policy);
    return { name, untrusted };
  });
  const texts = [...files].map(([name, profile]) => [name, textOf(profile, name)]);
  return { layers, files: Object.fromEntries(texts) };
}

type DescribedLayer = Extract<Layer, { policy: PolicyInput }>;

function described(layer: Layer): DescribedLayer {
  // `policy` is no key of a profile, so it tells the two kinds of object apart.
  if (typeof layer !== 'object' || layer === null || !('policy' in layer)) return { policy: layer };
  const stray = Object.keys(layer).find((key) => !['policy', 'name', 'untrusted'].includes(key));
  if (stray) throw fault('bad_argument', `A layer has no option \`${stray}\`.`);
  return layer as DescribedLayer;
}

export function textOf(input: PolicyInput, name = 'policy'): string {
  if (typeof input === 'string') return input;
  if (ArrayBuffer.isView(input)) return decode(input, name);
  // Indented, so that the line of a fault says which key it is in.
  return JSON.stringify(JSON.parse(encode(input, 'bad_policy')), null, 2);
}

/**
 * `TextDecoder` drops a BOM, but has to be told the encoding. Policies in UTF-16 with no BOM are
 * supported too: a policy begins with ASCII, so a zero byte gives them away.
 */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff || second === 0) return 'utf-16le';
  if (first === 0xfe || first === 0) return 'utf-16be';
  return 'utf-8';
}

function decode(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (error) {
    throw fault('bad_policy', `${name} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.`, error);
  }
}

/** Runs `use` on these layers, with each file that the core wants. An agent must not make one that is absent, either. */
export function withFiles<T>(
  input: FileLayer | FileLayer[],
  use: (source: PolicySource, paths: string[]) => T,
): T {
  const host = requireSystem('Loading a policy file');
  const layers = [input].flat().map((layer) => {
    const { file, ...rest } = typeof layer === 'string' ? { file: layer } : layer;
    return { ...rest, name: file.replaceAll(host.path.sep, '/') };
  });
  const files = new Map<string, string>();
  const unread = new Map<string, unknown>();
  const source = () => ({ layers, files: Object.fromEntries(files) });
  const tried = () => [...files.keys(), ...unread.keys()];
  const wanted = () =>
    request<string | null>({ wanted_file: { source: source(), tried: tried() } });
  for (let file = wanted(); file !== null; file = wanted()) {
    try {
      files.set(file, decode(read(host, file), file));
    } catch (error) {
      if (error instanceof ToolgateError) throw error;
      unread.set(file, error);
    }
  }
  const found = (file: string) => attempt(() => host.fs.statSync(placeOf(host, file)));
  const paths = tried()
    .filter((file) => !found(file)?.isDirectory())
    .map((file) => placeOf(host, file));
  try {
    const result = use(source(), paths);
    // The policy loads without this file, but is then not the one that its author wrote.
    for (const [file, cause] of unread) if (found(file)?.isFile()) throw cause;
    return result;
  } catch (error) {
    if (!(error instanceof ToolgateError) || error.code !== 'missing_file') throw error;
    // The core's own complaint says where the file was named.
    const { code, file = '', diagnostics } = error;
    const cause = unread.get(file);
    const message = `${error.message} (${messageOf(cause)})`;
    throw new ToolgateError({ code, message, file, diagnostics: [...diagnostics] }, { cause });
  }
}

/** Where the file of this name is. A leading `~/` is the home folder. */
function placeOf({ path, process }: System, file: string): string {
  if (!file.startsWith('~/')) return path.resolve(file);
  return path.join(process.getBuiltinModule('node:os').homedir(), file.slice(2));
}

function read(host: System, file: string): Uint8Array {
  const place = placeOf(host, file);
  // A device or a pipe could be endless.
  const status = host.fs.statSync(place);
  if (!status.isFile()) throw new Error('it is not a regular file');
  if (status.size <= MAX_ENCODED_POLICY_BYTES) return host.fs.readFileSync(place);
  throw fault('too_large', `The policy file ${file} is larger than 1 MiB.`);
}
