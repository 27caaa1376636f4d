import { defineConfig } from '@playwright/test';
import { launchOptions } from '../../tests/chromium.js';

export default defineConfig({
  testDir: 'test',
  outputDir: '../../target/playground-tests',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
    launchOptions: launchOptions('the playground'),
  },
});
