import { readFileSync } from 'node:fs';
import { defineConfig, type Plugin } from 'vite';

/** Vite's list of licences covers code alone, and the fonts' licence has to travel with them. */
const fontLicences: Plugin = {
  name: 'font-licences',
  generateBundle() {
    for (const font of ['inter', 'jetbrains-mono']) {
      const file = new URL(`node_modules/@fontsource-variable/${font}/LICENSE`, import.meta.url);
      this.emitFile({ type: 'asset', fileName: `license-${font}.txt`, source: readFileSync(file) });
    }
  },
};

export default defineConfig({
  // Relative addresses let any static host serve the page from any folder.
  base: './',
  plugins: [fontLicences],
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
