// Turns the JSON Schema of a policy into TypeScript declarations.

import { compile } from 'json-schema-to-typescript';

/** A module with the type `Root` for a whole profile, and one for each of the schema's definitions. */
export function policyTypes(schemaText) {
  const schema = JSON.parse(schemaText, (_, value) =>
    takesAnything(value) ? { ...value, tsType: 'unknown' } : value,
  );
  return compile({ ...schema, title: 'Root' }, 'Root', {
    bannerComment: '// Generated from policy.schema.json.',
    format: false,
  });
}

/** A schema that only describes allows any value, but the library would take it for an object's. */
function takesAnything(schema) {
  if (typeof schema?.description !== 'string') return false;
  return Object.keys(schema).every((key) => key === 'description' || key === 'default');
}
