import { loadPolicyFile, terminalApprover } from 'toolgate';

const policy = loadPolicyFile('policy.yaml');
const session = policy.session({ workspace: '.', approver: terminalApprover() });

// Wrap each of your tools. A denied call throws a DeniedError.
const bash = session.wrap('bash', ({ command }) => `would run ${command}`);
console.log(await bash({ command: 'ls' }));
