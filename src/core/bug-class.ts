import { z } from 'zod';

/** The 14 defect classes of QuixBugs (Lin, Koppel, Chen and Solar-Lezama, 2017, table 1), and one for the rest. */
export const BUG_CLASS_NAMES = {
  incorrect_assignment_operator: 'Incorrect assignment operator',
  incorrect_variable: 'Incorrect variable',
  incorrect_comparison_operator: 'Incorrect comparison operator',
  missing_condition: 'Missing condition',
  missing_or_added_one: 'Missing/added +1',
  variable_swap: 'Variable swap',
  incorrect_array_slice: 'Incorrect array slice',
  variable_prepend: 'Variable prepend',
  incorrect_data_structure_constant: 'Incorrect data structure constant',
  incorrect_method_called: 'Incorrect method called',
  incorrect_field_dereference: 'Incorrect field dereference',
  missing_arithmetic_expression: 'Missing arithmetic expression',
  missing_function_call: 'Missing function call',
  missing_line: 'Missing line',
  other: 'Other',
} as const;

export type BugClass = keyof typeof BUG_CLASS_NAMES;
export const bugClassSchema = z.enum(Object.keys(BUG_CLASS_NAMES) as BugClass[]);
