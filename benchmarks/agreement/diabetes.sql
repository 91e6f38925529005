-- One column for each criterion of diabetes.md, in order.
WITH risks AS (
    SELECT *, [
        ongoing(id, [38341003]),
        ongoing(id, [55822004, 302870006]), -- hyperlipidemia, hypertriglyceridemia
        lab_required(id, '2571-8', number / 88.57 >= 1.7)
    ] AS risk
    FROM living
)
SELECT id,
    inclusion(age BETWEEN 30 AND 75),
    -- Type 2 diabetes, prediabetes, and the complications that name type 2.
    inclusion(ongoing(id, [44054006, 15777000, 422034002, 90781000119102, 368581000119106, 1551000119108,
        1501000119109])),
    inclusion(lab_required(id, '4548-4', (number - 2.15) * 10.929 BETWEEN 42 AND 58)),
    inclusion(slow(id, '39156-5', number >= 28)),
    inclusion(risk[1] AND risk[2] OR risk[1] AND risk[3] OR risk[2] AND risk[3]),

    exclusion(ongoing(id, [106892])),
    exclusion(lab_forbidden(id, '38483-4', number * 88.42 > 115)),
    exclusion(ongoing(id, [422034002, 1551000119108, 1501000119109])),
    -- Normal or tubal pregnancy. One left open for over 10 months is stale.
    exclusion(
        EXISTS (
            FROM events WHERE patient = id AND code IN (72892002, 79586000)
            AND (ended >= as_of() OR ended IS NULL AND began >= ago('10 months'))
        ) OR perhaps(ongoing(id, [72892002, 79586000]))
    ),
    -- Prednisone. Inhaled fluticasone and hydrocortisone cream are not systemic.
    exclusion(lasted_until(id, [312617], ago('12 months'))),
    -- "Allergy to nut" may cover peanuts.
    exclusion(ongoing(id, [91935009, 714035009]) OR perhaps(ongoing(id, [91934008])))
FROM risks;
