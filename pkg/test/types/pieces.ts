// Log lines, the approval gate's callback and the pool of a store.

import type { Pool } from 'pg';
import { ApprovalGate, parseLogLine, type Verdict } from 'toolgate';
import type { PostgresPool } from 'toolgate/postgres';

const { event, answer, candidate, session } = parseLogLine('');
if (event.event === 'call') event.tool satisfies string;
if ('decision' in answer && answer.decision === 'ask') answer.request satisfies string;
candidate?.decision satisfies Verdict | undefined;
// @ts-expect-error The answer may be a receipt or an error.
answer.decision;
// @ts-expect-error A session need not have an id.
session satisfies string;

new ApprovalGate({ callback: async (tool, args, risk) => tool in args && risk !== 'critical' });
// @ts-expect-error Only `true` is a yes.
new ApprovalGate({ callback: () => 'yes' });

declare const pool: Pool;
pool satisfies PostgresPool;
