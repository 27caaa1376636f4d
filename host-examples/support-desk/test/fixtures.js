// Real server processes, a PostgreSQL of the tests' own, and the page as its users see it.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import pg from 'pg';
import { PostgresStore } from 'toolgate/postgres';
import { programs, startPostgres } from '../../../pkg/test/postgres-server.js';
import { missing } from '../../../pkg/test/support.js';
import { frameworksNode } from '../../../tests/frameworks/node.js';

export { expect };

export const SERVER = join(import.meta.dirname, '../server.js');
export const node = frameworksNode();
export const noPostgres = !programs && missing('PostgreSQL');

class Server {
  printed = '';

  async start(url) {
    this.child = spawn(node.path, [SERVER, ...(url ? [url] : [])], {
      env: { PORT: '0' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    this.closed = once(this.child, 'close');
    this.child.stdout.on('data', (text) => {
      this.printed += text;
    });
    await expect.poll(() => this.printed, { intervals: [20] }).toContain('no sign-in');
    [this.address] = this.printed.match(/http:[^,]+/);
    return this;
  }

  /** Kills it, and gives all that it has paid. */
  async stop() {
    this.child.kill('SIGKILL');
    await this.closed;
    return this.printed.match(/^paid .*/gm) ?? [];
  }

  async post(path, body) {
    const headers = { 'content-type': 'application/json' };
    const request = { method: 'POST', headers, body: JSON.stringify(body) };
    return (await fetch(new URL(path, this.address), request)).json();
  }

  /** The first message of a new conversation. */
  say(text, conversation = randomUUID()) {
    return this.post('/customer/chat', { customer: 'C-101', conversation, history: [], text });
  }
}

class Desk {
  constructor(page) {
    this.page = page;
    this.log = page.getByRole('log');
    this.badge = this.log.locator('.badge').last();
    this.requests = page.getByRole('form', { name: /^Refund/ });
    this.answered = page.getByRole('status');
    this.cap = page.locator('#daily-refunds');
  }

  async open({ address }) {
    await this.page.goto(address);
    await expect(this.cap).toContainText('of 500');
  }

  async say(text) {
    const input = this.page.getByLabel('Message');
    await input.fill(text);
    await input.press('Enter');
    await expect(input).toHaveValue('');
  }

  async answer(button, fields = {}) {
    const form = this.requests.first();
    for (const [label, value] of Object.entries(fields)) await form.getByLabel(label).fill(value);
    await form.getByRole('button', { name: button }).click();
  }
}

export const test = base.extend({
  postgres: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = noPostgres ? undefined : await startPostgres();
      await use(server);
      server?.remove();
    },
    { scope: 'worker' },
  ],

  /** An empty store on PostgreSQL, and its URL. */
  async database({ postgres }, use) {
    base.skip(Boolean(noPostgres), noPostgres);
    const name = `desk_${randomUUID().replaceAll('-', '')}`;
    const admin = new pg.Pool({ connectionString: postgres.url() });
    await admin.query(`CREATE DATABASE ${name}`).finally(() => admin.end());
    const store = new PostgresStore(postgres.url(name));
    await use({ url: postgres.url(name), store });
    await store.close();
  },

  // biome-ignore lint/correctness/noEmptyPattern: as above
  async start({}, use) {
    base.skip(Boolean(node.skip), node.skip);
    const servers = [];
    await use((url) => {
      servers.push(new Server());
      return servers.at(-1).start(url);
    });
    await Promise.all(servers.map((server) => server.stop()));
  },

  async desk({ page }, use) {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    await use(new Desk(page));
    expect(errors).toEqual([]);
  },
});
