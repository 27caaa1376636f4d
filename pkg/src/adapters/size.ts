const MEDIA_TYPE = /image|file|audio|video|media/;
const PAYLOAD_KEY = /^(data|base64|url|image|image_url|file|audio)$/;
const PROVIDER_KEY = /^provider(Options|Data)$/;

/**
 * The characters of text in a model's input. Encoded media are left out: as text, one photograph
 * would pass for a million tokens.
 */
export function charsOf(input: unknown): number {
  if (typeof input !== 'object') return input === undefined ? 0 : String(input).length;
  if (input === null || ArrayBuffer.isView(input)) return 0;
  if (Array.isArray(input)) return input.reduce((sum: number, item) => sum + charsOf(item), 0);
  const isMedia = 'type' in input && MEDIA_TYPE.test(String(input.type));
  return Object.entries(input)
    .filter(([key]) => !PROVIDER_KEY.test(key) && !(isMedia && PAYLOAD_KEY.test(key)))
    .reduce((sum, [key, value]) => sum + key.length + charsOf(value), 0);
}
