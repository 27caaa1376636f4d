import type { Location } from 'toolgate/slim';
import { reveal } from '../editor/view';
import { FILE } from '../state/policy';

/** A place in the editor as a link to it, or else the name of the profile or set that holds it. */
export function Where({ location }: { location: Location }) {
  if (location.file !== FILE) return <span class="where">in {location.file}</span>;
  return (
    <button type="button" class="link where" onClick={() => reveal(location)}>
      line {location.line}
    </button>
  );
}
