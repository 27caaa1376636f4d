import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** Starts a program that speaks as rounds.rs says. It ends when this process does. */
export function native(program, rules, requests, args = []) {
  const path = fileURLToPath(new URL(`../../target/${program}`, import.meta.url));
  const child = spawn(path, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.write(`${JSON.stringify([rules, requests])}\n`);
  return async () => {
    child.stdin.write('\n');
    return JSON.parse((await lines.next()).value);
  };
}
