// The journeys share one service. The first visit needs it empty, and signing in closes it, so those come first and last.
import './journeys/first-visit.js';
import './journeys/path.js';
import './journeys/marks.js';
import './journeys/grading.js';
import './journeys/prompts.js';
import './journeys/uploads.js';
import './journeys/lists.js';
import './journeys/scorers.js';
import './journeys/models.js';
import './journeys/access.js';
import './journeys/sign-in.js';
import './journeys/people.js';
