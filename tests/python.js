// The Python that has the package and its tools, which `cargo xtask test` prepares.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { missing } from '../pkg/test/support.js';

export const PYTHON = join(import.meta.dirname, '../target/python/bin/python');

/** The reason to skip a test that needs it, if there is one. */
export const withoutPython = !existsSync(PYTHON) && missing('Python, in target/python,');
