/* Removes the tensors that an earlier run left in a case's folder. What opsrun did not write stays, and so does what
 * this run reads. */
#pragma once

#include "harness/job.h"
#include "io/report_file.h"

/* The part of a case's folder that a command writes. */
typedef enum { AREA_NONE, AREA_RESULTS, AREA_FAILURE } Area;

void stale_remove(Job *job, Area area);

/* After a job: empties the area unless the job saved there, and notes any tensor in it that is not this run's. */
void stale_settle(Job *job, Area area);

/* A bundle that was copied or unpacked has lost its marks (io/own_file.h). Restores them where the report's checksums
 * still hold. */
void stale_recognise(const char *out, const Report *report);

/* Whether --got reads the case's outputs from this folder under --out. */
bool got_reads_folder(const Job *job, const char *folder);
