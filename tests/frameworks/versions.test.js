// An adapter on a framework that is too old, which is played by a package with an old one's exports.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';

/** Of what each adapter imports, the names that its framework has had since its early versions. */
const OLD = {
  ai: ['ai', '7.0.82', 'wrapLanguageModel'],
  langchain: [
    'langchain',
    '1.2.39',
    'AIMessage HumanMessage ToolMessage DynamicStructuredTool DynamicTool',
  ],
  'openai-agents': [
    '@openai/agents',
    '0.16.1',
    'Agent Handoff RunContext RunToolApprovalItem getAllMcpTools getHandoff tool',
  ],
  'claude-agent-sdk': ['@anthropic-ai/claude-agent-sdk', '0.3.358', 'query'],
};

function standIn(name, exports) {
  const contents = exports.replaceAll(/\w+/g, 'export function $&() {}');
  return {
    name,
    setup(bundler) {
      bundler.onResolve({ filter: RegExp(`^${name}(/|$)`) }, () => ({
        path: name,
        namespace: 'old',
      }));
      bundler.onLoad({ filter: /./, namespace: 'old' }, () => ({ contents }));
    },
  };
}

for (const [adapter, [name, since, exports]] of Object.entries(OLD)) {
  test(`a bundle with an old ${name} builds, and \`gate\` names the versions to use`, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'toolgate-'));
    t.after(() => rmSync(folder, { recursive: true }));
    const outfile = join(folder, 'bundle.cjs');
    await build({
      entryPoints: [join(import.meta.dirname, `../../pkg/dist/${adapter}.js`)],
      outfile,
      bundle: true,
      format: 'cjs',
      logLevel: 'error',
      external: ['@openai/agents-core'],
      plugins: [standIn(name, exports)],
    });
    const { gate } = createRequire(import.meta.url)(outfile);
    const message = RegExp(`supports \`${name}\` ${since} and later`);
    assert.throws(() => gate({}, {}), { code: 'bad_argument', message });
  });
}
