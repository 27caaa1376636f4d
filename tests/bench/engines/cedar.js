import cedar from '@cedar-policy/cedar-wasm/nodejs';
import { cedarData, cedarRules } from './policies.js';

let sets = 0;

export const load = (work) => preparsed(cedarRules(work));
export const loadAsData = (work) => preparsed(cedarData(work));

/** Entities travel with each request, so only the one that it names is sent. */
function preparsed({ policies, entities }) {
  const preparsedPolicySetId = `set ${sets++}`;
  cedar.preparsePolicySet(preparsedPolicySetId, { staticPolicies: policies });
  const slices = new Map(entities.map((entity) => [entity.uid.id, [entity]]));
  let calls = 0;
  return ({ tool, args }) =>
    cedar.statefulIsAuthorized({
      principal: { type: 'Agent', id: 'root' },
      action: { type: 'Action', id: 'call' },
      resource: { type: 'Tool', id: tool },
      context: { ...args, calls: calls++, cost: 0 },
      entities: slices.get(tool) ?? [],
      preparsedPolicySetId,
    }).response.decision === 'allow';
}
