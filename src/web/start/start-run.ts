import type { NewRun, RunId } from '../../app/contract/requests.js';
import { post } from '../request.js';
import { navigate, runAddress } from '../router.js';

export async function startRun(request: NewRun): Promise<void> {
  const { id } = await post<RunId>('/api/runs', request);
  navigate(runAddress(id));
}
