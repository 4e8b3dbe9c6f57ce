import { PageTitle } from './parts/heading.js';
import { Link } from './router.js';

export function NotFound({ title = 'No such page', reason = 'The address may be mistyped.' }) {
  return (
    <div className="doorway stack tight">
      <PageTitle>{title}</PageTitle>
      <p className="muted">{reason}</p>
      <p>
        <Link to="/">Go to the first page</Link>
      </p>
    </div>
  );
}
