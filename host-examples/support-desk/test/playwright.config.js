import { defineConfig } from '@playwright/test';
import { launchOptions } from '../../../tests/chromium.js';

export default defineConfig({
  outputDir: '../../../target/support-desk-tests',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  expect: { timeout: 15_000 },
  use: { viewport: { width: 1280, height: 800 }, launchOptions: launchOptions('the support desk') },
});
