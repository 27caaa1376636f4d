import { Compiled } from './compiled.js';
import type {
  GuardQuery,
  GuardResult,
  Profile,
  ProfileChoice,
  RegistryAction,
} from './generated/protocol.js';
import { Handle, request } from './module.js';
import { Policy } from './policy.js';
import { type PolicyInput, textOf } from './source.js';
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
    return this.#act({ effective: { ...choice, environment: environment('TOOLGATE_PROFILE') } });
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
