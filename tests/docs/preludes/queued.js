import { refund } from '../../frameworks/world.js';
import './ai.js';

await globalThis.session.send({ event: 'call', ...refund('r1', 500) });
globalThis.user = { id: 'desk 4' };
