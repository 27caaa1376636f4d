import { execFileSync } from 'node:child_process';
import { interleave, report } from '../timing.js';
import { work } from '../work.js';

/** In a new process. Node's own start is left out. */
function coldStart(engine) {
  const { requests, ...rules } = work(50);
  const allowed = requests.find(({ tool }) => rules.allowed.includes(tool));
  const source = `
    const start = performance.now();
    const { load } = await import('../engines/${engine}.js');
    const decide = await load(${JSON.stringify(rules)});
    if (!decide(${JSON.stringify(allowed)})) throw new Error('${engine} disagrees with the rules');
    console.log(performance.now() - start);`;
  const options = { cwd: import.meta.dirname, input: source };
  return () => Number(execFileSync(process.execPath, ['--input-type=module'], options));
}

const contenders = {
  toolgate: coldStart('toolgate'),
  'opa-wasm': coldStart('opa'),
  'cedar-wasm': coldStart('cedar'),
  casbin: coldStart('casbin'),
};
const times = await interleave(contenders, { rounds: 21, warmUp: 1 });
report('Import, load and first decision, in ms', times);
