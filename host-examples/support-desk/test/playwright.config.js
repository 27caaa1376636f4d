import { defineConfig } from '@playwright/test';
import { projects } from '../../../tests/browsers.js';

export default defineConfig({
  outputDir: '../../../target/support-desk-tests',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  expect: { timeout: 15_000 },
  use: { viewport: { width: 1280, height: 800 } },
  projects: projects('the support desk', ['Chromium']),
});
