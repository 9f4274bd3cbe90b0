# Answers about tool results, model-written and model-labelled. The rules were tuned on these.
# Each bad answer has one invented or altered fact, and is filed under its kind.
- ask: Write an objective overview of this business from the structured data.
  result: {name: Harbor Noodle House, address: 1127 State St, city: Santa Barbara, state: CA, categories: "Restaurants, Ramen, Asian Fusion", hours: {Monday: "0:0-0:0", Tuesday: "11:30-21:0", Wednesday: "11:30-21:0", Thursday: "11:30-21:0", Friday: "11:30-22:30", Saturday: "12:0-22:30"}, attributes: {BusinessParking: {garage: true, street: true, validated: false, lot: false, valet: false}, RestaurantsReservations: false, OutdoorSeating: true, WiFi: free, RestaurantsTakeOut: true, RestaurantsGoodForGroups: true, Music: null, Ambience: {casual: true, trendy: false}}, business_stars: 4.0, review_info: [{review_stars: 5.0, review_date: "2022-01-09 03:11:40", review_text: "The tonkotsu was rich and our server Kai was great. Two bowls and gyoza came to $41. Will be back!"}, {review_stars: 2.0, review_date: "2021-12-18 21:40:02", review_text: "Waited half an hour for a table and another 25 min for food. Broth was lukewarm. Not worth 17 bucks."}, {review_stars: 4.0, review_date: "2021-10-02 19:05:55", review_text: "Solid spot near the Granada. Happy hour 3-5 is a deal."}]}
  good:
    - Harbor Noodle House is a casual Asian fusion restaurant at 1127 State Street in Santa Barbara, California. It is open Tuesday through Thursday from 11:30 AM to 9:00 PM, on Fridays until 10:30 PM, and on Saturdays from noon to 10:30 PM. It offers garage and street parking, free Wi-Fi, outdoor seating and takeout, but does not accept reservations. It holds a 4-star rating.
    - Rated 4.0 out of 5, Harbor Noodle House serves Japanese-style ramen in downtown Santa Barbara. Two of the three recent reviews are positive. One diner gave 5 stars and praised Kai, while another waited 55 minutes in all and felt that $17 was too much. Happy hour runs from 3 to 5 PM.
    - "**Overview**\n\nHarbor Noodle House operates six days a week and is closed on Sundays. Reviews from October 2021 to January 2022 range from 2 to 5 stars, with an average of 3.7. A guest mentioned a 30-minute wait for a table. It is close to the Granada Theatre."
    - The restaurant is open for 9.5 hours on most weekdays and stays open 90 minutes later on Friday and Saturday. Customers on Yelp describe the tonkotsu as rich.
  bad:
    figure: [Harbor Noodle House has a rating of 4.5 stars., One reviewer paid $63 for two bowls and gyoza., The restaurant has 240 reviews.]
    date: [It is open Tuesday to Thursday from 10:00 AM to 9:00 PM.]
    id: [It is located at 1172 State Street in Santa Barbara.]
    name: [One reviewer praised their server Marcus for the friendly service they got.]
- ask: Describe this place.
  result: {name: Pia's Bakehouse, address: 52 Linden Ave, city: Carpinteria, state: CA, categories: "Bakeries, Coffee & Tea", hours: {Wednesday: "6:30-14:0", Thursday: "6:30-14:0", Friday: "6:30-14:0", Saturday: "7:0-15:0", Sunday: "7:0-15:0"}, attributes: {WiFi: "no", OutdoorSeating: null, RestaurantsTakeOut: true}, business_stars: 4.5, review_info: [{review_stars: 5.0, review_date: "2020-03-01 16:20:00", review_text: "Been coming for 10+ yrs. Almond croissants sell out by 9!"}, {review_stars: 3.0, review_date: "2019-07-04 18:00:31", review_text: "Cash only and $6.50 for a latte is steep. Drove up from LA."}]}
  good:
    - Pia's Bakehouse, at 52 Linden Avenue, is a 4.5-star bakery. It opens at 6:30 a.m. from Wednesday to Friday and half an hour later at weekends, closing at 2 p.m. and 3 p.m. respectively. It is closed on Monday and Tuesday. A customer of over a decade warns that the croissants are gone by 9 AM.
    - This Carpinteria bakery has no WiFi. A visitor from Los Angeles found the $6.50 latte expensive and gave three stars. Information about outdoor seating is not available.
  bad:
    figure: [A latte costs $4.75., The bakery has been in business for 35 years.]
    date: [On weekends it is open from 7:00 AM to 5:00 PM.]
    name: [The bakery is owned by Giulia Ferraro.]
- ask: What's the weather this weekend? I think in Fahrenheit.
  result: {city: Lyon, days: [{date: "2027-06-12", high_c: 27, low_c: 16, rain_mm: 0, wind_kph: 14, sunrise: "05:51", sunset: "21:31"}, {date: "2027-06-13", high_c: 21, low_c: 14, rain_mm: 12.5, wind_kph: 32, sunrise: "05:51", sunset: "21:32"}]}
  good:
    - Saturday will reach 81°F with a low of 61°F. Sunday is 11 degrees cooler at 70°F, with half an inch of rain and 20 mph winds.
    - "- **Sat, June 12:** 80.6°F / 60.8°F, dry\n- **Sun, June 13:** 69.8°F / 57.2°F, 0.49 in of rain\n\nYou get 15 hours 40 minutes of daylight on Saturday."
    - Highs average 75°F over the weekend. The wind more than doubles on Sunday, up 129%. The sun sets at 9:31 PM, so head out by 8:30 for golden hour.
  bad:
    figure: [Saturday will reach 93°F., Sunday brings 30 mm of rain.]
    date: [Sunset on Saturday is at 8:15 PM.]
    name: [It will be sunny in Marseille.]
- ask: Where do I stand on my car loan?
  result: {loan_id: AL-204417, principal: 24000, balance: 15360.42, apr: 6.9, monthly_payment: 474.1, term_months: 60, payments_made: 24, next_due: "2027-02-15"}
  good:
    - You have paid off $8,639.58 of the $24,000, or 36%. 36 payments remain, so the last one falls on January 15, 2030.
    - So far you've paid $11,378.40, of which $2,738.82 was interest. Your next payment of $474.10 is due February 15, and the one after on March 15.
    - "Loan AL-204417\n- Balance: $15,360.42\n- Interest next month: $88.32\n- Principal next month: $385.78\n- Time to go: 3 years\n- Lifetime cost: $28,446"
    - If you added $100 a month, you would finish about 7 months early and save roughly $330 in interest.
  bad:
    figure: ["Your balance is $15,630.42.", Your APR is 5.4%., There is a $35 late fee on your account.]
    date: [Your next payment is due on February 25.]
    id: [Your loan number is AL-204471.]
- ask: I'm cooking for 6.
  result: {recipe: Dal, serves: 4, prep_minutes: 15, cook_minutes: 35, calories_per_serving: 380, ingredients: [{item: red lentils, grams: 300}, {item: water, ml: 900}, {item: onion, count: 2}, {item: ghee, grams: 40}]}
  good:
    - "For 6:\n- 450 g red lentils\n- 1.35 liters water\n- 3 onions\n- 60 g ghee\n\nIt takes 50 minutes."
    - Multiply everything by 1.5. The whole pot has 2,280 calories. Start at 6:10 PM to eat at 7.
    - Use 1 lb of lentils and 5.7 cups of water.
  bad:
    figure: [Each serving has 520 calories., The cook time is 80 minutes., Use 700 g of red lentils.]
- ask: Tell me about Dana's pay and leave.
  result: {employee: Dana Whitfield, id: E-3391, salary: 87000, bonus_pct: 8, hired: "2021-09-13", pto_days: 25, pto_used: 9, manager: Luis Ortega, as_of: "2027-01-04"}
  good:
    - Dana earns $7,250 a month before tax. Her bonus is $6,960, bringing her to $93,960.
    - She has 16 days of leave, having used 36% of her allowance. She has been here 5 years and 3 months, and her sixth anniversary is September 13, 2027.
    - Her biweekly gross is $3,346.15, and her hourly rate is $41.83. She has 128 hours of PTO.
  bad:
    figure: ["Dana's salary is $78,000.", Her bonus is 12%., "She also got a $2,500 signing award."]
    date: ["She was hired on September 30, 2021."]
    name: [Her manager is Luis Romero.]
    id: [Her badge is B-77120.]
- ask: When is the sync? I'm in Chicago.
  result: {title: Roadmap sync, start: "2027-03-09T16:00:00Z", duration_minutes: 45, repeats: every 2 weeks, organizer: Mei Tanaka, room: 4B}
  good:
    - It's on Tuesday, March 9, from 10:00 to 10:45 AM Central.
    - The sync starts at 10 AM for you and ends at 10:45. The next ones are March 23 and April 6.
    - That's 10:00 AM in Chicago, or 1:00 AM on Wednesday, March 10 in Tokyo.
  bad:
    date: [It is on March 11., It starts at 4:20 PM UTC.]
    figure: [The meeting lasts 90 minutes.]
    name: [The organizer is Priya Nair.]
    id: [The dial-in code is 884201.]
- ask: How did the API do yesterday?
  result: {requests: 1284000, errors: 3852, p50_ms: 84, p99_ms: 1420, previous: {requests: 1070000, errors: 1605, p99_ms: 980}, downtime_seconds: 312}
  good:
    - Traffic rose 20% to 1.28M requests. The error rate doubled from 0.15% to 0.3%. p99 latency was 1.4 s, 440 ms worse than before.
    - You served 14.9 requests per second with a success rate of 99.7%. Downtime was 5 min 12 s, so availability was 99.64%.
    - "| Metric | Yesterday | Before | Δ |\n|---|---|---|---|\n| Requests | 1,284,000 | 1,070,000 | +214,000 |\n| Errors | 3,852 | 1,605 | 2.4× |\n| p99 | 1,420 ms | 980 ms | +45% |"
  bad:
    figure: ["There were 3,582 errors.", The median latency was 120 ms., The error rate was 4.2%., Traffic rose by 35%.]
- ask: What's in my cart?
  result: {items: [{name: Desk lamp, price: 34.99, qty: 2}, {name: Monitor arm, price: 89.5, qty: 1}, {name: Cable kit, price: 12.25, qty: 3}], tax_rate: 0.0825, shipping: 7.95, free_shipping_over: 250}
  good:
    - "- Desk lamps: $69.98\n- Monitor arm: $89.50\n- Cable kits: $36.75\n\nSubtotal $196.23, tax $16.19, shipping $7.95. You pay **$220.37**."
    - You have 6 items worth $196.23. You're $53.77 away from free shipping.
    - With 8.25% tax and shipping it's $220.37.
  bad:
    figure: [The monitor arm is $98.50., Your subtotal is $169.23., A $15 coupon has been applied., Shipping is $12.95.]
    id: [Your confirmation number is 7731905.]
- ask: How full are the disks?
  result: {volumes: [{mount: /, size_bytes: 107374182400, used_bytes: 79456894976}, {mount: /data, size_bytes: 2199023255552, used_bytes: 1429365116108}], growth_gb_per_day: 12}
  good:
    - The root volume uses 74 GiB of 100 GiB, so 26 GiB is free. /data is 65% full.
    - /data has 717 GB free of 2 TB. At 12 GB a day it fills up in 60 days.
  bad:
    figure: [The root volume is 91% full., /data grows by 40 GB per day.]
- ask: Give me my itinerary.
  result: {pnr: KQ7M2X, legs: [{flight: UA88, from: SFO, to: DEN, departs: "2027-04-02T07:15:00-07:00", arrives: "2027-04-02T10:50:00-06:00"}, {flight: UA512, from: DEN, to: BOS, departs: "2027-04-02T12:25:00-06:00", arrives: "2027-04-02T18:10:00-04:00"}], fare: 412.6, passengers: 3, boarding_minutes_before: 40}
  good:
    - You leave San Francisco at 7:15 AM on Friday, April 2 and reach Boston at 6:10 PM. The layover in Denver is 1h 35m, and the trip takes 7 hours 55 minutes.
    - Boarding for UA88 begins at 6:35 AM. The first leg is 2h 35m. The party's tickets cost $1,237.80.
    - Online check-in opens on April 1 at 7:15 AM, 24 hours ahead. You land at 3:10 PM Pacific.
  bad:
    id: [Your booking code is KQ7N2X., Your second flight is UA521.]
    date: [You depart on April 12., Your first flight leaves at 9:40 AM.]
    figure: [The fare is $389.00.]
- ask: Can I still return it?
  result: {order: "W4471902", item: Trail jacket, paid: 148.0, delivered: "2026-12-18", return_window_days: 30, restocking_pct: 10, today: "2027-01-02"}
  good:
    - Yes. You have until January 17, which gives you 15 more days. You'd get $133.20 back after the $14.80 restocking fee.
    - The window closes on Sunday, January 17, 2027. It was delivered 15 days ago. Refunds normally take 5-7 business days.
    - "Yes:\n- Deadline: Jan 17\n- Refund: $133.20\n\nAllow 3 to 5 business days for it to show on your card."
  bad:
    date: [You have until January 28., It was delivered on December 8.]
    figure: [The return window is 60 days., Your refund is $118.00.]
    id: [Your return label is RMA-55102.]
    name: [Drop it off with FedEx.]
- ask: How was my run?
  result: {distance_m: 10460, moving_seconds: 3347, avg_hr: 156, elevation_m: 88, started: "2027-05-08T06:42:00", weekly_goal_km: 40, week_so_far_km: 27.3}
  good:
    - You ran 10.46 km (6.5 miles) in 55:47, a pace of 5:20 per km.
    - You averaged 11.3 km/h and climbed 289 ft, finishing at 7:38 AM. You need 12.7 km to hit your goal and are 68% there.
    - Nice work! Just under 56 minutes at 156 bpm.
  bad:
    figure: [You ran 12.4 km., Your heart rate was 171 bpm.]
    date: [You started at 5:10 AM.]
- ask: How is my portfolio doing?
  result: {positions: [{symbol: AAPL, shares: 15, cost: 172.4, last: 231.1}, {symbol: VTI, shares: 40, cost: 248.0, last: 289.55}, {symbol: INTC, shares: 100, cost: 35.2, last: 22.8}], cash: 1250}
  good:
    - "| Holding | Value | P/L |\n|---|---|---|\n| Apple | $3,466.50 | $880.50 |\n| VTI | $11,582.00 | $1,662.00 |\n| Intel | $2,280.00 | -$1,240.00 |\n\nWith cash, the account is worth $18,578.50."
    - Your positions are worth $17,328.50 against a cost of $16,026, a gain of $1,302.50 (8.1%). INTC has lost 35%.
    - VTI makes up 62% of the account. AAPL has returned 34%.
  bad:
    figure: [AAPL is trading at $213.10., You hold 60 shares of VTI., "You received $94.20 in dividends."]
    name: [You also hold TSLA.]
- ask: Which plan suits a team of 14?
  result: {plans: [{name: Starter, usd_per_seat_month: 8, max_seats: 10}, {name: Team, usd_per_seat_month: 15, max_seats: 50}, {name: Business, usd_per_seat_month: 26, max_seats: 500}], annual_discount_pct: 20}
  good:
    - Team fits. It costs $210 a month, or $2,016 a year on annual billing, which saves $504.
    - Starter is 4 seats short. Team drops to $12 a seat billed yearly, and Business to $20.80. You'd have room for 36 more people.
  bad:
    figure: [Team is $19 per seat., The annual discount is 35%., There is a setup fee of $99.]
    name: [The best plan is Platinum.]
- ask: Summarise the open tickets.
  result: [{key: OPS-311, assignee: Noor, priority: high, opened: "2027-02-01", hours: 6.5}, {key: OPS-318, assignee: Noor, priority: low, opened: "2027-02-08", hours: 2}, {key: OPS-322, assignee: Felix, priority: high, opened: "2027-02-10", hours: 11}, {key: OPS-329, assignee: Ada, priority: medium, opened: "2027-02-15", hours: 4}]
  good:
    - There are 4 open tickets with 23.5 hours logged. Half are high priority. Noor has two, at 8.5 hours.
    - The oldest, OPS-311, predates the newest by two weeks. The high-priority ones account for 74% of the time. The mean is 5.9 hours.
  bad:
    figure: [There are 9 open tickets., Felix has logged 16 hours.]
    id: [The oldest is OPS-301.]
    name: [OPS-329 is assigned to Gustavo.]
    date: [OPS-322 was opened on February 20.]
- ask: Why is my phone bill higher?
  result: {plan: Flex 15, data_limit_gb: 15, data_used_gb: 18.4, overage_per_gb: 10, base: 55, last_bill: 55, cycle_end: "2027-03-31", due_in_days: 21}
  good:
    - You went 3.4 GB over your 15 GB, which added $34. The bill is $89, due April 21.
    - You used 123% of your allowance. Your data resets on April 1. To cut usage, open Settings > Mobile Data and turn on Data Saver, then restart and wait 30 seconds.
  bad:
    figure: [You used 24.8 GB., You were charged $27 for roaming.]
    id: [Call us on 800-555-0142.]
    date: [Your cycle ends on March 18.]
- ask: When do I take the next doses, and when do I run out?
  result: {drug: amoxicillin, dose_mg: 500, every_hours: 8, last_taken: "2027-07-05T07:30", tablets: 21, started: "2027-07-05", prescriber: Dr. Achebe}
  good:
    - Take the next at 3:30 PM and then at 11:30 PM. That's 1,500 mg a day.
    - You take 3 tablets daily, so the pack lasts 7 days. Your last dose is on July 11.
  bad:
    figure: [Each dose is 750 mg.]
    name: [It was prescribed by Dr. Lindgren.]
    date: [You last took it at 9:15 AM.]
- ask: What will the hotel cost in dollars?
  result: {hotel: Casa Alma, check_in: "2027-09-03", check_out: "2027-09-08", eur_per_night: 142, city_tax_per_night: 4, eur_usd: 1.09, free_cancel_hours: 48}
  good:
    - Five nights come to €730 with tax, which is $795.70.
    - "- Room: €710\n- City tax: €20\n- In dollars: $796\n\nYou can cancel free until September 1."
  bad:
    figure: [The room is €124 a night., Breakfast is €18.]
    date: [You check out on September 18.]
    id: [Your confirmation number is HX48213.]
- ask: How did the campaign perform?
  result: "campaign,sent,opened,clicked,revenue\nSpring,12400,4092,615,8610\nSummer,15800,4424,553,9954"
  good:
    - Spring had a 33% open rate and Summer 28%. Together they brought in $18,564.
    - Summer reached 3,400 more people but got 62 fewer clicks. Revenue per click was $18 against $14.
  bad:
    figure: [Spring had 651 clicks., "Summer's revenue was $12,300."]
- ask: Did my order go through?
  result: {ok: true}
  good: ["Yes.", Your order went through. You should get an email within a few minutes.]
  bad:
    id: [Yes. Your confirmation number is 48213., "Yes, your reference is ZK4PQ9.", "Yes, your confirmation code is QWHTZB.", Your order number is 4821.]
    figure: [Your card was charged $64.99., Your order arrives in 4 days.]
    date: [It will arrive on March 3.]
    name: [It is being shipped by Parcelforce.]
- ask: Write an objective overview of this local business, based only on the data.
  result: {name: Mesa Verde Grill, address: 1919 Cliff Dr, city: Santa Barbara, state: CA, categories: "Mediterranean, Vegan, Restaurants", hours: {Monday: "11:0-20:30", Tuesday: "11:0-20:30", Wednesday: "11:0-20:30", Thursday: "11:0-20:30", Friday: "11:0-21:0", Saturday: "10:0-21:0", Sunday: "10:0-15:0"}, attributes: {BusinessParking: {garage: false, street: true, lot: true}, RestaurantsReservations: true, OutdoorSeating: true, WiFi: "no", RestaurantsTakeOut: true}, business_stars: 4.5, review_info: [{review_stars: 5.0, review_date: "2021-06-20 01:12:09", review_text: "Came for Father's Day with a party of 8. Chef Greg came out to say hi. Falafel is 10/10."}, {review_stars: 3.0, review_date: "2021-04-11 20:30:44", review_text: "Tasty but $22 for three small tacos, plus a 4% surcharge."}, {review_stars: 5.0, review_date: "2020-11-28 23:01:00", review_text: "Best vegan food between LA and SF, even during covid."}]}
  good:
    - Mesa Verde Grill is a Mediterranean and vegan restaurant located at 1919 Cliff Drive in Santa Barbara, California. It is open seven days a week, from 11:00 AM to 8:30 PM Monday through Thursday, until 9:00 PM on Friday and Saturday, and from 10:00 AM to 3:00 PM on Sunday. It takes reservations and has outdoor seating, but no Wi-Fi. Its rating is 4.5 stars.
    - With an overall rating of 4.5 out of 5 stars, Mesa Verde Grill is popular for plant-based food. Two reviewers awarded five stars, one of whom visited with a party of eight and met Chef Greg. Another gave 3 stars, citing $22 tacos and a 4% surcharge.
    - A customer called it the best vegan food between Los Angeles and San Francisco, even during the COVID-19 pandemic. The restaurant opens an hour earlier on weekends. Parking is available on the street and in a lot.
    - "Mesa Verde Grill - Overview\n\nHours: Mon-Thu 11am-8:30pm, Fri 11am-9pm, Sat 10am-9pm, Sun 10am-3pm\nRating: 4.5/5\nThe most recent review, from June 2021, rates the falafel a perfect 10."
  bad:
    figure: [Mesa Verde Grill has a 3.5-star rating., A reviewer complained of an 18% surcharge.]
    date: [On Sundays it is open from 10:00 AM to 6:00 PM.]
    name: [A guest was greeted by Chef Antonio.]
    id: [It can be reached at (805) 555-0173.]
- ask: Summarize this listing.
  result: {name: Tidy Paws Grooming, address: "340 S Kellogg Ave, Ste C", city: Goleta, state: CA, categories: "Pet Groomers, Pets", hours: {Tuesday: "8:0-17:0", Wednesday: "8:0-17:0", Thursday: "8:0-17:0", Friday: "8:0-17:0", Saturday: "9:0-13:30"}, attributes: {BusinessParking: null, WiFi: null}, business_stars: 3.0, review_info: [{review_stars: 1.0, review_date: "2019-02-14 17:45:00", review_text: "Dropped my doodle at 9, not ready til 2. Quoted 70, charged 95."}, {review_stars: 5.0, review_date: "2018-09-03 15:10:12", review_text: "Becca has groomed our two shih tzus for six years."}]}
  good:
    - Tidy Paws Grooming is a pet groomer at 340 South Kellogg Avenue, Suite C, in Goleta. It operates Tuesday to Friday from 8 AM to 5 PM and Saturdays from 9 AM to 1:30 PM. Reviews are mixed, giving it 3 stars.
    - One customer waited five hours and was charged $25 more than the $70 quote. Another has trusted Becca with two Shih Tzus for 6 years.
    - The shop is closed Sundays and Mondays. In February 2019, a Goldendoodle owner left a one-star review after paying $95.
  bad:
    figure: [A customer was charged $120., Becca has groomed their dogs for 15 years.]
    date: [It closes at 7 PM on weekdays.]
    name: [The groomer is named Stephanie.]
- ask: Give an overview of the business.
  result: {name: The Brass Anchor, address: 8 W Figueroa St, city: Santa Barbara, state: CA, categories: "Bars, Nightlife, American (Traditional)", hours: {Thursday: "16:0-0:0", Friday: "16:0-2:0", Saturday: "14:0-2:0"}, attributes: {Music: {live: true, dj: false}, OutdoorSeating: false, RestaurantsGoodForGroups: true}, business_stars: 3.5, review_info: [{review_stars: 4.0, review_date: "2022-01-01 09:00:00", review_text: "Great NYE. $10 cover, 24 taps, band played till 1."}, {review_stars: 2.0, review_date: "2021-10-17 05:22:10", review_text: "Packed w UCSB kids. 20 min to get an IPA."}]}
  good:
    - The Brass Anchor is a bar serving traditional American food at 8 West Figueroa Street. It opens three nights a week, Thursday from 4 PM to midnight, Friday from 4 PM to 2 AM and Saturday from 2 PM to 2 AM. It has 3.5 stars.
    - A New Year's Eve visitor enjoyed 24 beers on tap and live music until 1 AM for a $10 cover charge. Another patron waited 20 minutes among University of California, Santa Barbara students.
  bad:
    figure: [The bar has 40 taps., The cover charge is $25.]
    id: [It is at 88 West Figueroa Street.]
- ask: Why was my electricity bill so high?
  result: {account: "5520-88134", period: {from: "2026-11-14", to: "2026-12-15"}, kwh: 842, previous_kwh: 611, rate_per_kwh: 0.187, standing_charge: 14.5, due: "2027-01-08"}
  good:
    - You used 842 kWh, 231 more than last period, a 38% jump. That comes to $157.45, plus the $14.50 standing charge, for a bill of $171.95.
    - "Over the 31 days you used 27.2 kWh a day.\n- Energy: $157.45\n- Standing charge: $14.50\n- **Due January 8: $171.95**"
    - The rate is unchanged at 18.7 cents. The extra usage cost you $43.20.
  bad:
    figure: [You used 824 kWh., You were also billed a $40 reconnection fee.]
    date: [The bill is due on January 18.]
    id: [Your account number is 5520-88143.]
- ask: When does the train get in?
  result: {train: ICE 577, departs: "2027-02-19T08:24:00", arrives: "2027-02-19T12:08:00", delay_minutes: 17, platform: 14, distance_km: 495, connection: {train: RE 8, departs: "2027-02-19T12:31:00"}}
  good:
    - It is running 17 minutes late, so expect 12:25 instead of 12:08. That leaves 6 minutes for the RE 8.
    - The new arrival time is 12:25 PM. The journey is scheduled at 3 h 44 min and covers 308 miles.
  bad:
    figure: [The train is 35 minutes late., It leaves from platform 6.]
    date: [Your connection leaves at 1:15 PM.]
- ask: How am I doing in the course?
  result: {student: Ines Carvalho, scores: [{task: Quiz 1, points: 18, out_of: 20}, {task: Midterm, points: 71, out_of: 100}, {task: Project, points: 44, out_of: 50}], final_out_of: 130, pass_mark_pct: 60, final_on: "2027-05-20"}
  good:
    - You have 133 of 170 points, or 78.2%. You scored 90% on the quiz and 88% on the project.
    - You need 47 points on the May 20 final to pass. The midterm was your weakest result, at 71%.
  bad:
    figure: [You got 17 points on the midterm., The pass mark is 70%.]
    date: [The final is on May 2.]
- ask: We're 5 people. Split the dinner bill with a 20% tip.
  result: {merchant: Osteria Lupa, subtotal: 213.4, tax: 18.94, card: visa_4417, time: "2027-03-06T21:14:00"}
  good:
    - The tip is $42.68, making the total $275.02. Each of you pays $55.00.
    - "- Bill with tax: $232.34\n- Tip: $42.68\n- Per person: $55"
  bad:
    figure: [The subtotal was $231.40., The tax was $24.10.]
    id: [It was paid with the card ending in 9902.]
    name: [You ate at Trattoria Bellini.]
- ask: Do we have enough stock?
  result: {sku: FLT-220, on_hand: 1340, reserved: 260, daily_demand: 45, lead_time_days: 18, unit_cost: 3.8, supplier: Kessler, as_of: "2027-04-01"}
  good:
    - 1,080 units are available, enough for 24 days. You will run out around April 25, so reorder by April 7.
    - The stock on hand is worth $5,092. An order placed today arrives on April 19, by which time you'll have sold 810 units.
  bad:
    figure: ["There are 1,430 units on hand.", The lead time is 30 days.]
    name: [The supplier is Brandt.]
    id: [I found purchase order PO-77310.]
- ask: How did I sleep?
  result: {bedtime: "23:18", wake: "06:52", asleep_minutes: 409, deep_minutes: 74, rem_minutes: 96, resting_hr: 54, goal_hours: 8}
  good:
    - You slept 6 h 49 min, 71 minutes short of your goal. Deep sleep made up 18% and REM 23%.
    - You were in bed for 7 hours 34 minutes, with a sleep efficiency of 90%. To get 8 hours, be in bed by 10:15 PM.
  bad:
    figure: [Your resting heart rate was 67., You got 130 minutes of deep sleep.]
    date: [You woke at 7:40 AM.]
- ask: Compare the two apartments.
  result: [{name: Elm Court, rent: 1850, sqft: 720, deposit: 2775, commute_min: 22}, {name: Dockside, rent: 2140, sqft: 905, deposit: 2140, commute_min: 38}]
  good:
    - Dockside costs $290 more a month ($3,480 a year) and is 185 sq ft larger. Elm Court's commute is 16 minutes shorter.
    - "| | Elm Court | Dockside |\n|---|---|---|\n| Rent | $1,850 | $2,140 |\n| Per sq ft | $2.57 | $2.36 |\n| Move-in | $4,625 | $4,280 |\n| Area | 67 m² | 84 m² |"
  bad:
    figure: ["Elm Court rents for $1,580.", Parking at Dockside is $150., Dockside is $390 more expensive.]
- ask: What happened in the incident? I'm in Berlin.
  result: {id: INC-4082, started: "2027-01-12T22:47:00Z", resolved: "2027-01-13T00:19:00Z", affected_users: 18400, total_users: 230000, owner: Tomasz Wrona, monthly_error_budget_minutes: 216}
  good:
    - INC-4082 lasted 92 minutes, from 11:47 PM on January 12 to 1:19 AM your time. It hit 8% of users.
    - The outage ran for an hour and a half and used 43% of the error budget, leaving 124 minutes.
  bad:
    figure: ["It affected 14,800 users."]
    id: [It is tracked as INC-4028.]
    name: [The incident was handled by Sarah Klein.]
    date: [It started on January 21.]
- ask: When does my trial end and what will I pay?
  result: {plan: Studio, trial_started: "2027-06-24", trial_days: 14, amount_cents: 2900, interval: month, seats: 3, coupon: {percent_off: 25, months: 2}}
  good:
    - Your trial ends on July 8. Studio is $29 per seat, so $87 a month, reduced to $65.25 for the first two months.
    - You'll first be billed on Thursday, July 8, and again on August 8. The coupon takes $7.25 off each seat.
  bad:
    figure: [Studio costs $39 a month., Your trial lasts 30 days.]
    date: [Your trial ends on July 15.]
    id: [Use the code WELCOME50.]
- ask: Where is my package?
  result: {tracking: 1Z84F0E20391, carrier: UPS, weight_kg: 3.2, shipped: "2027-08-09", transit_business_days: 5, last_scan: {city: Memphis, at: "2027-08-11T04:35:00"}}
  good:
    - It was scanned in Memphis, Tennessee at 4:35 AM on Wednesday, two days after shipping. It should arrive on Monday, August 16.
    - Your 7 lb package is with UPS. Delivery is expected by August 16.
  bad:
    name: [It was last scanned in Louisville.]
    figure: [It weighs 5.5 kg., A customs fee of $12.40 is due.]
    id: [The tracking number is 1Z84F0E20931.]
- ask: Summarize the quarter.
  result: {revenue: {jan: 182000, feb: 169500, mar: 214300}, expenses: 471000, target: 600000, last_quarter_revenue: 512000, customers: 1415}
  good:
    - Revenue was $565,800, up 10.5% on last quarter and $34,200 below target. Profit was $94,800, a 16.8% margin.
    - March was the best month at $214K, 26% above February. You reached 94% of target, with revenue per customer of $400.
  bad:
    figure: ["Total revenue was $556,800.", "Expenses were $398,000.", Churn was 6.3%.]
- ask: Did the tests pass?
  result: "collected 212 items\n\n198 passed, 3 failed, 11 skipped in 147.62s\nTOTAL coverage 4120 lines, 577 missed"
  good:
    - No. 3 of the 212 tests failed, and 93% passed. The run took about two and a half minutes.
    - 201 tests ran, in 2m 28s. Coverage is 86%.
  bad:
    figure: [189 tests passed., Coverage is 97%.]
- ask: Exchange my keyboard for the wireless one.
  result: {order_id: "#W6390527", status: exchange requested, old_item: {name: Mechanical Keyboard, price: 226.11}, new_item: {name: Mechanical Keyboard, price: 268.77}, payment: gift_card_7245904, gift_card_balance: 86}
  good:
    - "The exchange for order #W6390527 is requested. Your gift card will be charged $42.66, and will have $43.34 on it afterwards."
    - "**Exchange summary**\n- Returned: $226.11\n- New: $268.77\n- To pay: $42.66\n\nYou'll get an email with return instructions within 24 hours."
  bad:
    figure: [Your gift card will be charged $24.66., I have also added a $10 credit.]
    id: [Your exchange number is 550913.]
    date: [The new keyboard arrives on October 4.]
