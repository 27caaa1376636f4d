import { Compiled } from './compiled.js';
import { ToolgateError } from './errors.js';
import {
  FLEET_RECORD,
  type FleetAction,
  type FleetState,
  POLICY_RECORD_PREFIX,
  type SharedRecord,
} from './generated/protocol.js';
import type { Policy } from './policy.js';
import { StoredRegistry } from './registry.js';
import { StoredSession } from './session/stored.js';
import type { HostOptions } from './session/types.js';
import { sourceOf } from './source.js';
import { checkLabels, type Labels, type StoredPending } from './store/queries.js';
import { changeRecord, readRecord, requireParts } from './store/records.js';
import type { Store } from './store/store.js';

/** How many overdue requests are read at a time. */
const PAGE = 100;

/** A driver needs some policy to begin with, though each of a fleet's sessions brings its own. */
let standIn: Compiled | undefined;

/**
 * The sessions of one store: their policies, their stops and their requests. What it changes holds
 * for each session from its next event on, in every process. It needs one of the built-in stores.
 *
 * A method that takes labels is about the sessions that have each of them, so `{}` means all.
 */
export class Fleet {
  /** The named profiles in the store. A sub-agent of any of its sessions can take one. */
  readonly profiles: StoredRegistry;
  readonly #store: Store;
  readonly #host: HostOptions;

  /** `options` are for each session that it takes up. */
  constructor(store: Store, options: HostOptions = {}) {
    requireParts(store);
    this.#store = store;
    this.#host = options;
    this.profiles = new StoredRegistry(store);
  }

  /**
   * Takes up a session under the policy that it last ran under, whichever that is.
   *
   * @throws {ToolgateError} `store` if there is no such session, or `unknown_policy`.
   */
  resume(id: string, options?: HostOptions): Promise<StoredSession> {
    return this.#session(id, options).join();
  }

  /**
   * Ends each request whose time is up, and counts them. That is logged and heard, and lets go of its
   * arguments. Call it now and then: a session that has no further turn does not do so itself.
   *
   * It passes over a session whose policy is not in the store.
   */
  async expire(): Promise<number> {
    let ended = 0;
    let after: StoredPending | undefined;
    do {
      const page = await this.#store.pending({ state: 'overdue', limit: PAGE, after });
      for (const overdue of page) ended += Number(await this.#expireOne(overdue));
      after = page.at(-1);
    } while (after);
    return ended;
  }

  /** Its stops, rollouts and candidates. */
  state(): Promise<FleetState> {
    return readRecord(this.#store, FLEET_RECORD, (record) => ({
      fleet: { record, at: 0, action: { show: {} } },
    }));
  }

  /** Stops every agent in these sessions. Their requests stay pending. */
  async stop(labels: Labels, reason?: string): Promise<FleetState> {
    return this.#act({ stop: { labels: checkLabels(labels), reason: reason ?? null } });
  }

  /** Ends the stop that has exactly these labels, and throws if there is none. */
  async liftStop(labels: Labels): Promise<FleetState> {
    return this.#act({ lift_stop: { labels: checkLabels(labels) } });
  }

  /** Puts these sessions under this policy, whichever one their hosts have loaded. */
  async rollOut(labels: Labels, policy: Policy): Promise<FleetState> {
    return this.#act({ roll_out: { labels: checkLabels(labels), policy: policy.compiled.source } });
  }

  /** Ends the rollout that has exactly these labels, and throws if there is none. */
  async endRollout(labels: Labels): Promise<FleetState> {
    return this.#act({ end_rollout: { labels: checkLabels(labels) } });
  }

  /** Runs this policy in shadow beside the live one. `store.search({ differs: true })` finds where they part. */
  async tryCandidate(labels: Labels, policy: Policy): Promise<FleetState> {
    const { source } = policy.compiled;
    return this.#act({ try_candidate: { labels: checkLabels(labels), policy: source } });
  }

  /** Ends the candidate that has exactly these labels, and throws if there is none. */
  async endCandidate(labels: Labels): Promise<FleetState> {
    return this.#act({ end_candidate: { labels: checkLabels(labels) } });
  }

  /** Each policy that the store's sessions have run under, for the option `policies` of a `TraceReader`. */
  policies(): Promise<SharedRecord[]> {
    return requireParts(this.#store).recordsUnder(POLICY_RECORD_PREFIX);
  }

  #session(id: string, options?: HostOptions): StoredSession {
    standIn ??= new Compiled(sourceOf('manual'));
    return StoredSession.underItsOwnPolicy(standIn, this.#store, id, { ...this.#host, ...options });
  }

  async #expireOne({ session, request }: StoredPending): Promise<boolean> {
    try {
      await this.#session(session).send({ event: 'expire', request });
      return true;
    } catch (error) {
      // Another was there first, or this session is at fault. The rest need not wait for it.
      if (error instanceof ToolgateError && !['store', 'trap'].includes(error.code)) return false;
      throw error;
    }
  }

  #act(action: FleetAction): Promise<FleetState> {
    const at = Math.floor((this.#host.clock ?? Date.now)());
    return changeRecord(this.#store, FLEET_RECORD, (record) => ({ fleet: { record, at, action } }));
  }
}
