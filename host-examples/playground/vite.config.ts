import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { defineConfig, type Plugin } from 'vite';

/** Vite's list of licences covers the page's code, and not the fonts or what only a worker uses. */
const UNLISTED = ['@fontsource-variable/inter', '@fontsource-variable/jetbrains-mono', 'pako'];

const otherLicences: Plugin = {
  name: 'other-licences',
  generateBundle() {
    for (const name of UNLISTED) {
      const source = readFileSync(new URL(`node_modules/${name}/LICENSE`, import.meta.url));
      this.emitFile({ type: 'asset', fileName: `license-${basename(name)}.txt`, source });
    }
  },
};

export default defineConfig({
  // Relative addresses let any static host serve the page from any folder.
  base: './',
  plugins: [otherLicences],
  build: {
    outDir: '../../target/playground',
    emptyOutDir: true,
    // The page's content security policy admits no `data:` address.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    license: { fileName: 'licenses.md' },
  },
  worker: { format: 'es' },
  server: { host: '127.0.0.1', fs: { allow: ['.', '../../pkg/dist'] } },
  preview: { host: '127.0.0.1' },
});
