// Walks the JSON Schema that the engine gives for a profile.

import { policySchema } from 'toolgate/slim';

export interface Schema {
  $ref?: string;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  definitions?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  pattern?: string;
  description?: string;
}

/** The keys that lead to a value. `null` is an item of a list. */
export type Path = (string | null)[];

let root: Schema | undefined;

/** A schema and all that it refers to, side by side. */
function forms(schema: Schema): Schema[] {
  const target = root?.definitions?.[schema.$ref?.split('/').pop() ?? ''];
  const others = [target, schema.allOf, schema.anyOf, schema.oneOf].flatMap((it) => it ?? []);
  return [schema, ...others.flatMap(forms)];
}

function child({ items, properties = {}, additionalProperties }: Schema, step: string | null) {
  if (step === null) return items;
  if (Object.hasOwn(properties, step)) return properties[step];
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

/** Each form that the value at `path` may take. */
export function formsAt(path: Path): Schema[] {
  root ??= policySchema() as Schema;
  return path.reduce(
    (schemas, step) => schemas.flatMap((schema) => child(schema, step) ?? []).flatMap(forms),
    forms(root),
  );
}
