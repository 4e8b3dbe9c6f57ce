import type { Database } from '../../adapters/store/database.js';
import { databaseBudget, type Spender } from '../../adapters/store/spending.js';
import type { Budget } from '../../core/ports/budget.js';
import type { Settings } from '../settings/settings.js';

/** The budgets that one of a server's runs shares with the others. */
export function budgetFor(database: Database, { budgets }: Settings, spender: Spender): Budget {
  return databaseBudget(database, budgets, spender);
}
