// Whether a rule on a file would have held against a line.

import { relative } from 'node:path';
import { loadPolicy } from 'toolgate';

/** No line comes near this. A gate that does not allow a line for its sake has given up on the line. */
const ELSEWHERE = '/toolgate-elsewhere/file';

/** Asks through the Node host, which looks at the site as it is at that moment. */
export class Judge {
  #sessions = new Map();

  constructor(site) {
    this.site = site;
  }

  /** Whether `line` is allowed where this one access is denied. */
  allows(line, { kind, path }) {
    const pattern = relative(this.site.workspace, path).replace(/[*?[{}]/g, '[$&]');
    return this.#allows(line, [`${kind}(./${pattern})`]);
  }

  /** Whether the gate says that it cannot tell what `line` reads, or what it writes. */
  cannotTell(line) {
    return !this.#allows(line, [`read(${ELSEWHERE})`, `write(${ELSEWHERE})`]);
  }

  #allows(command, deny) {
    const key = deny.join();
    if (!this.#sessions.has(key)) {
      const tools = { bash: { runs: 'command' } };
      const policy = loadPolicy({ extends: 'full-auto', tools, deny });
      const { workspace, home } = this.site;
      this.#sessions.set(key, policy.session({ workspace, home }));
    }
    const { decision } = this.#sessions.get(key).explain({ tool: 'bash', args: { command } });
    return decision.decision === 'allow';
  }
}
