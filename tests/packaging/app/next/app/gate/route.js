import * as toolgate from 'toolgate';
import { job } from '../../../job.js';

export const dynamic = 'force-dynamic';

export async function GET() {
  return new Response(await job(toolgate));
}
