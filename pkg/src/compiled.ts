import type { Loaded, PolicySource, Profile, ShellTool } from './generated/protocol.js';
import { Handle, request } from './module.js';

/** A policy inside the module. It keeps its texts, and so comes back after a trap or a release. */
export class Compiled {
  readonly source: PolicySource;
  readonly profile: Profile;
  readonly shell?: ShellTool;
  /** The files that it was read from, which an agent must not change unasked. */
  readonly files: readonly string[];
  #handle?: Handle;

  constructor(source: PolicySource, files: string[] = []) {
    const { policy, profile, shell } = request<Loaded>({ load: source });
    this.source = source;
    this.profile = profile;
    this.shell = shell;
    this.files = files;
    this.#handle = new Handle('policy', policy);
  }

  get id(): number {
    if (!this.#handle || this.#handle.lost) {
      this.#handle = new Handle('policy', request<Loaded>({ load: this.source }).policy);
    }
    return this.#handle.id;
  }

  /** Opens a session from a snapshot, or else a new one. */
  open(snapshot?: string): Handle {
    const policy = this.id;
    const body = snapshot === undefined ? { open: { policy } } : { restore: { policy, snapshot } };
    return new Handle('session', request<number>(body));
  }

  release(): void {
    this.#handle?.close();
    this.#handle = undefined;
  }
}
