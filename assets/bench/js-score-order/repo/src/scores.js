export function topScores(scores, count) {
  const ascending = [...scores].sort();
  return ascending.reverse().slice(0, count);
}

export function rankOf(score, scores) {
  return scores.filter((other) => other > score).length + 1;
}
