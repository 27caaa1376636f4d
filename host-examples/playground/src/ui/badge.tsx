import type { Verdict } from 'toolgate/slim';
import { Icon } from './icon';

export const VERDICTS: readonly Verdict[] = ['allow', 'ask', 'deny', 'stop'];

/** A verdict as a word, a shape and a colour. */
export function Badge({ verdict }: { verdict: Verdict }) {
  return (
    <span class="badge" data-decision={verdict} data-tone={verdict}>
      <Icon name={verdict} />
      {verdict}
    </span>
  );
}
