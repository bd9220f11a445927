/* Everything that a delivered result must satisfy. A wrong one is a STATUS_FAILED error. */
#pragma once

#include "harness/judge/reference.h"
#include "harness/judge/trial.h"

/* Every bool must be 0 or 1 and, if there is a `reference`, the results of both calls must pass its judge. The one
 * that fails becomes delivery->outputs. */
bool verify_delivery(Job *job, Reference *reference, Delivery *delivery, GError **error);

/* The same for the case's expectations. */
bool verify_expectations(Job *job, Reference *reference, Delivery *delivery, GError **error);

/* For a delivery that has failed already: notes in the job's result how it compares, if it has outputs. */
void verify_for_the_record(Job *job, Reference *reference, Delivery *delivery);

/* verify_delivery for the case's own data, which with a `reference` must also meet the case's expectations. Where it
 * does, the comparisons in the job's result are those with the reference. */
bool verify_case(Job *job, Reference *reference, Delivery *delivery, GError **error);

/* A copy of the job's result that later judging does not change. */
Result verify_keep_result(const Job *job);
