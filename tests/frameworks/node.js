import { runtime } from '../packaging/places.js';

/** The `path` of a Node that the frameworks support, or else the reason to `skip`. */
export function frameworksNode() {
  const isRecent = Number.parseInt(process.versions.node, 10) >= 22;
  return isRecent ? { path: process.execPath } : runtime('node-26', 'nodejs=26');
}
