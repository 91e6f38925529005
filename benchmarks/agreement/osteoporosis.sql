-- One column for each criterion of osteoporosis.md, in order.
WITH lists AS (
    SELECT
        -- Oxycodone, hydrocodone and meperidine, by mouth.
        [1860154, 1310197, 857005, 1049221, 856980, 861467] AS oral_opioids,
        -- Morphine and remifentanil.
        [1732136, 73032] AS injected_opioids
)
SELECT id,
    inclusion(sex = 'F'),
    inclusion(age >= 50),
    -- Osteoporosis, or a fracture due to it.
    inclusion(ongoing(id, [64859006, 443165006]) OR slow(id, '38265-5', number <= -2.5)),
    inclusion(lab_required(id, '29463-7', number / 0.45359237 >= 150)),
    inclusion(lab_required(id, '49765-1', number / 4.008 BETWEEN 2.2 AND 2.5)),
    inclusion(lab_required(id, '718-7', number * 10 >= 130)),

    exclusion(lasted_until(id, [904419], ago('1 year'))),
    -- Hip, ankle, clavicle, forearm, rib, wrist, osteoporotic.
    exclusion(began_since(
        id, [359817006, 16114001, 58150001, 65966004, 33737001, 263102004, 443165006], ago('24 months')
    )),
    -- Colon, lung and prostate. A bare neoplasm, a carcinoma in situ and a suspected cancer leave it open.
    exclusion(
        ever(id, [363406005, 109838007, 93761005, 94260004, 424132000, 254637007, 67811000119102, 254632001,
            314994000])
        OR perhaps(ever(id, [126906006, 92691004, 162573006]))
    ),
    -- An old prescription that was never closed may have been a short course. Opioid abuse may mean use.
    exclusion(
        EXISTS (
            FROM events WHERE patient = id AND list_contains(oral_opioids || injected_opioids, code)
            AND coalesce(ended, began) >= ago('6 months')
        ) OR perhaps(ongoing(id, oral_opioids || [5602001]))
    ),
    exclusion(began_since(id, [73761001], ago('12 months'))),
    exclusion(ongoing(id, [417532002, 300913006]))
FROM living, lists;
