import { Compiled } from './compiled.js';
import type {
  GuardQuery,
  GuardResult,
  Profile,
  ProfileChoice,
  RegistryAction,
} from './generated/protocol.js';
import { PROFILES_RECORD } from './generated/protocol.js';
import { Handle, request } from './module.js';
import { Policy } from './policy.js';
import { type PolicyInput, textOf } from './source.js';
import { changeRecord, readRecord } from './store/records.js';
import type { Store } from './store/store.js';
import { environment } from './system.js';

/** Profiles by name, beside the built-in ones, which cannot be changed or deleted. */
export class Registry {
  readonly #handle = new Handle('registry', request({ open_registry: {} }));

  /** Adds a profile under its own `name`. */
  create(profile: PolicyInput): Profile {
    return this.#act({ create: { text: textOf(profile) } });
  }

  /** Replaces the profile that has this one's `name`. */
  update(profile: PolicyInput): Profile {
    return this.#act({ update: { text: textOf(profile) } });
  }

  delete(name: string): void {
    this.#act({ delete: { name } });
  }

  get(name: string): Profile {
    return this.#act({ get: { name } });
  }

  /** Every profile, the built-ins first. */
  list(): Profile[] {
    return this.#act({ list: {} });
  }

  /** Compiles a profile, to run sessions under it. */
  policy(name: string): Policy {
    return new Policy(new Compiled(this.#act({ source: { name } })));
  }

  /** Sets the global default, or clears it. */
  setDefault(name: string | null): void {
    this.#act({ set_default: { name } });
  }

  /** The first that is set of `plan`, `action`, `project`, the default, `TOOLGATE_PROFILE`, `manual`. */
  effective(choice: Omit<ProfileChoice, 'environment'> = {}): Profile {
    return this.#act(choosing(choice));
  }

  /** Asks one profile's guards. */
  evaluateGuard(name: string, query: GuardQuery): GuardResult {
    return this.#act({ guard: { name, query } });
  }

  close(): void {
    this.#handle.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #act<Reply>(action: RegistryAction): Reply {
    return request({ registry: { registry: this.#handle.id, action } });
  }
}

/** The same, in a store. Get one as `fleet.profiles`. */
export class StoredRegistry {
  readonly #store: Store;

  /** @internal */
  constructor(store: Store) {
    this.#store = store;
  }

  /** Adds a profile under its own `name`. */
  async create(profile: PolicyInput): Promise<Profile> {
    return this.#change({ create: { text: textOf(profile) } });
  }

  /** Replaces the profile that has this one's `name`. A sub-agent that is running keeps the one that it took. */
  async update(profile: PolicyInput): Promise<Profile> {
    return this.#change({ update: { text: textOf(profile) } });
  }

  async delete(name: string): Promise<void> {
    await this.#change({ delete: { name } });
  }

  get(name: string): Promise<Profile> {
    return this.#read({ get: { name } });
  }

  /** Every profile, the built-ins first. */
  list(): Promise<Profile[]> {
    return this.#read({ list: {} });
  }

  /** Compiles a profile, to run sessions under it. */
  async policy(name: string): Promise<Policy> {
    return new Policy(new Compiled(await this.#read({ source: { name } })));
  }

  /** Sets the global default, or clears it. */
  async setDefault(name: string | null): Promise<void> {
    await this.#change({ set_default: { name } });
  }

  /** As `Registry.effective`. */
  effective(choice: Omit<ProfileChoice, 'environment'> = {}): Promise<Profile> {
    return this.#read(choosing(choice));
  }

  /** Asks one profile's guards. */
  evaluateGuard(name: string, query: GuardQuery): Promise<GuardResult> {
    return this.#read({ guard: { name, query } });
  }

  #read<Reply>(action: RegistryAction): Promise<Reply> {
    return readRecord(this.#store, PROFILES_RECORD, (record) => ({
      stored_registry: { record, action },
    }));
  }

  #change<Reply>(action: RegistryAction): Promise<Reply> {
    return changeRecord(this.#store, PROFILES_RECORD, (record) => ({
      stored_registry: { record, action },
    }));
  }
}

function choosing(choice: Omit<ProfileChoice, 'environment'>): RegistryAction {
  return { effective: { ...choice, environment: environment('TOOLGATE_PROFILE') } };
}
