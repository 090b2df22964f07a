// The binomial, negative binomial, Poisson and hypergeometric distributions, with their domains.
#pragma once
#include "distributions/continuous.cl"

// Past this, whole numbers have gaps.
FN bool is_count(double n) { return n >= 0 && n < 0x1p53; }

FN double binomial_term(double k, double n, double p) {
  return antilog(log_binomial_term(k, n - k, chance_of(p)));
}

// Its upper tail is the chance of at most k successes, and its lower tail that of more.
LARGE_FN Tail binomial_tail(double k, double n, double p) {
  return k < 0 || k >= n ? tail_at_end(k < 0) : beta_tail(k + 1, n - k, chance_of(p));
}

FN Result binom_dist(double successes, double trials, double p, double cumulative) {
  const double k = floor(successes);
  const double n = floor(trials);
  if (k < 0 || k > n || !is_count(n) || !is_probability(p)) return error(NUM);
  return number(cumulative != 0 ? upper_tail(binomial_tail(k, n, p)) : binomial_term(k, n, p));
}

LARGE_FN Result binom_dist_range(double trials, double p, double fewest, double most) {
  const double n = floor(trials);
  const double first = floor(fewest);
  const double last = is_omitted(most) ? first : floor(most);
  if (first < 0 || first > last || last > n || !is_count(n) || !is_probability(p))
    return error(NUM);
  // The tails on either side of a narrow range would cancel.
  if (last - first < 64) {
    double sum = 0;
    for (double k = first; k <= last; k += 1) sum += binomial_term(k, n, p);
    return number(lesser(sum, 1));
  }
  const Tail before = binomial_tail(first - 1, n, p);
  const Tail through = binomial_tail(last, n, p);
  return number(first > n * p ? lower_tail(before) - lower_tail(through)
                              : upper_tail(through) - upper_tail(before));
}

// Whether the chance of at most k successes reaches alpha. A tie must survive rounding.
FN bool binomial_reaches(double k, double n, double p, double alpha) {
  const Tail tail = binomial_tail(k, n, p);
  return alpha <= 0.5 ? upper_tail(tail) >= alpha * (1 - 0x1p-48)
                      : lower_tail(tail) <= (1 - alpha) * (1 + 0x1p-48);
}

LARGE_FN Result binom_inv(Env env, double trials, double p, double alpha) {
  const double n = floor(trials);
  if (n < 0 || n > 1e11 || !is_probability(p) || !is_probability(alpha)) return error(NUM);
  if (alpha == 0 || alpha == 1 || p == 0 || p == 1) {
    return unless(!is_open_formula(env), NUM, alpha == 0 || p == 0 ? 0 : n);
  }
  // Gallop from Cornish and Fisher's estimate, then bisect. The answer is in (low, high].
  const double z = probit(alpha);
  double k = rint(n * p + z * sqrt(n * p * (1 - p)) + (z * z - 1) * (1 - 2 * p) / 6);
  double low = -1;
  double high = n;
  for (double stride = 1; high - low > 1; stride *= 2) {
    if (k <= low || k >= high) k = floor(0.5 * (low + high));
    if (binomial_reaches(k, n, p, alpha)) {
      high = k;
      k -= stride;
    } else {
      low = k;
      k += stride;
    }
  }
  return number(high);
}

FN Result negbinom_dist(double failures, double successes, double p, double cumulative) {
  const double f = floor(failures);
  const double s = floor(successes);
  if (f < 0 || s < 1 || !is_count(f + s) || !is_probability(p)) return error(NUM);
  if (cumulative != 0) return number(lower_tail(beta_tail(s, f + 1, chance_of(p))));
  return number(s / (s + f) * binomial_term(s, s + f, p));
}

FN Result poisson_dist(Env env, double events, double mean, double cumulative) {
  if (events < 0 || mean < 0 || (mean == 0 && is_open_formula(env))) return error(NUM);
  const double k = floor(events);
  if (cumulative != 0) return number(upper_tail(gamma_tail(k + 1, wide(mean, 0))));
  return number(antilog(log_poisson_term(k, wide(mean, 0))));
}

// The chance of exactly k marked items among those drawn. Any chance per item cancels from the
// three binomial terms; this one keeps them small.
LARGE_FN double hypergeometric_term(double k, double drawn, double marked, double all) {
  const Shares at = shares_of(wide(drawn, 0), wide(all - drawn, 0));
  const Wide ways = wide_sum(log_binomial_term(k, marked - k, at),
                             log_binomial_term(drawn - k, all - marked - drawn + k, at));
  return antilog(wide_difference(ways, log_binomial_term(drawn, all - drawn, at)));
}

// The chance of at most k, for a k below the mean, so that the terms fall.
LARGE_FN double hypergeometric_tail(double k, double drawn, double marked, double all) {
  const double spare = all - marked - drawn;
  Wide sum = wide(1, 0);
  double term = 1;
  for (double i = k; term > 0x1p-64 * sum.high; i -= 1) {
    if (k - i > 100000) return no_answer();
    term *= i * (spare + i) / ((marked - i + 1) * (drawn - i + 1));
    sum = wide_sum(sum, wide(term, 0));
  }
  return sum.high * hypergeometric_term(k, drawn, marked, all);
}

LARGE_FN Result hypgeom_dist(Env env, double found, double sample, double successes,
                             double population, double cumulative) {
  const double k = floor(found);
  const double drawn = floor(sample);
  const double marked = floor(successes);
  const double all = floor(population);
  if (k < 0 || marked < 0 || drawn < 0 || drawn > all || marked > all || !is_count(all)) {
    return error(NUM);
  }
  if (k > drawn && is_open_formula(env)) return error(NUM);
  const double fewest = greater(drawn + marked - all, 0);
  const double most = lesser(drawn, marked);
  if (k < fewest) return number(0);
  if (cumulative == 0) {
    return number(k > most ? 0 : fewest == most ? 1 : hypergeometric_term(k, drawn, marked, all));
  }
  if (k >= most) return number(1);
  if (k * all < drawn * marked) return number(hypergeometric_tail(k, drawn, marked, all));
  // More than k marked items are fewer than drawn - k unmarked ones.
  return number(1 - hypergeometric_tail(drawn - k - 1, drawn, all - marked, all));
}
