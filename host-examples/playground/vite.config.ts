import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses let any static host serve the page from any folder.
  base: './',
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
