import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, preview } from 'vite';
import * as corpus from '../../../tests/parity/corpus.js';
import { assertSame, evalInRust } from '../../../tests/parity/hosts.js';
import { expect, root, test } from './support.js';

const SEEDS = Number(process.env.TOOLGATE_SEEDS ?? 300);

function moduleIn(site) {
  const name = readdirSync(join(site, 'assets')).find((file) => file.endsWith('.wasm'));
  return readFileSync(join(site, 'assets', name));
}

test('the browser gives wasmtime’s bytes for the parity corpus', async ({ page }, info) => {
  test.slow();
  const [outDir, file] = [info.outputPath('site'), info.outputPath('policy.yaml')];
  const config = {
    root: join(root, 'test/parity'),
    configFile: false,
    logLevel: 'warn',
    build: { outDir, emptyOutDir: true },
  };
  await build(config);
  expect(moduleIn(outDir).equals(moduleIn(join(root, '../../target/playground')))).toBe(true);

  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
  try {
    await page.goto(server.resolvedUrls.local[0]);
    for (let seed = 0; seed < SEEDS; seed++) {
      const { policy, events } = corpus.session(seed);
      writeFileSync(file, policy);
      const answers = await page.evaluate(
        (json) => window.answer(json),
        JSON.stringify({ policy, events }),
      );
      const bytes = JSON.parse(answers).map((answer) => Buffer.from(answer).toString('latin1'));
      assertSame(bytes, evalInRust(file, events), events, `seed ${seed}`);
    }
  } finally {
    await server.close();
  }
});
